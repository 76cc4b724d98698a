"""A study's voice model, and what it reads from one session."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from scipy.special import expit

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal import storage
from voxtrail_analytics.longitudinal.activation import Activation
from voxtrail_analytics.longitudinal.results import Evaluation
from voxtrail_analytics.saliency.evidence import Norm, Provenance, VoiceScore

from .chunks import STEP_SECONDS
from .heads import Joined
from .speech import Biomarker, Speech


class Stretch(BaseModel, frozen=True):
    """About two seconds of an answer's speech. Times are seconds into its recording."""

    start: float
    end: float
    value: float  # from 0, most like the healthy people, to 1; for shading, not a probability
    log_odds: float  # a session's stretches average to its raw 2 s prediction


class Reading(BaseModel, frozen=True):
    axes: dict[str, VoiceScore]  # for `Evidence.voice`
    stretches: dict[int, list[Stretch]]  # chunk saliency, by item
    fold: int | None  # the fold model that gave it, for someone in the training data


class VoiceModel(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    kind: Literal["ovbm"]
    biomarkers: list[Biomarker]
    evaluation: Evaluation
    norms: dict[str, Norm]  # by axis, from healthy sessions as read by folds that left them out
    fit: Joined
    fold_fits: list[Joined]
    fold_of: dict[str, int]

    @property
    def activation(self) -> Activation:
        return Activation.of(self.evaluation)

    @property
    def people(self) -> list[str]:
        """Whose voices it learnt from, for the record that an erasure needs."""
        return list(self.fold_of)

    def read(self, person: str, speech: Speech | None) -> Reading | None:
        """None if the model failed its activation test, or there is no speech that it can read."""
        if speech is None or not self.activation.passed:
            return None
        if not speech.features.keys() >= set(self.biomarkers):
            return None
        fold = self.fold_of.get(str(person))
        fit = self.fit if fold is None else self.fold_fits[fold]
        verdict = fit.predict([speech.features[biomarker] for biomarker in self.biomarkers])

        stretches: dict[int, list[Stretch]] = {}
        steps = zip(speech.items.tolist(), speech.spans, verdict.chunks[STEP_SECONDS], strict=True)
        for item, (start, end), log_odds in steps:
            stretch = Stretch(start=start, end=end, value=expit(log_odds), log_odds=log_odds)
            stretches.setdefault(item, []).append(stretch)
        axes = {
            axis: self._score(axis, value, tuple(stretches))
            for axis, value in verdict.by_axis([each.axis for each in self.biomarkers]).items()
            if axis in self.norms
        }
        return Reading(axes=axes, stretches=stretches, fold=fold)

    def _score(self, axis: str, value: float, items: tuple[int, ...]) -> VoiceScore:
        norm = self.norms[axis]
        heard = [each for each in self.biomarkers if each.axis == axis] or self.biomarkers
        if heard[0].axis == axis:
            provenance = heard[0].provenance
        else:
            provenance = Provenance.PROXY if axis == "ensemble" else Provenance.REPLICATED
        titles = ", ".join(each.title for each in heard)
        simulated = ", trained on simulated data" if self.evaluation.simulated else ""
        return VoiceScore(
            value=(norm.mean - value) / norm.deviation,
            provenance=provenance,
            source=f"The voice model on {titles}{simulated}, {norm.source}",
            items=items,
        )

    def to_bytes(self) -> bytes:
        return storage.pack(self.model_dump())

    @classmethod
    def from_bytes(cls, data: bytes) -> "VoiceModel":
        try:
            return cls.model_validate(storage.unpack(data))
        except ValidationError as error:
            raise InputError(storage.NOT_A_MODEL) from error
