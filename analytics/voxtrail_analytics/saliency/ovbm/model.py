"""A study's voice model, and what it reads from one session."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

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

    item: int
    start: float
    end: float
    # Positive toward the impaired people. A session's stretches average to its 2 s prediction.
    log_odds: float


class Reading(BaseModel, frozen=True):
    axes: dict[str, VoiceScore]  # for `Evidence.voice`
    stretches: list[Stretch]  # chunk saliency, in the order of the speech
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

        steps = zip(speech.items, speech.spans, verdict.chunks[STEP_SECONDS], strict=True)
        stretches = [
            Stretch(item=item, start=start, end=end, log_odds=log_odds)
            for item, (start, end), log_odds in steps
        ]
        axes = {
            axis: self._score(axis, value, tuple(sorted({each.item for each in stretches})))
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
