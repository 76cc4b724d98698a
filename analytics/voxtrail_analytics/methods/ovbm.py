"""The Open Voice Brain Model that a study trains, on a corpus."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, FilePath
from safetensors.numpy import load, save
from scipy.special import expit

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.cache import stamp
from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Context, Estimator, Predictor, Settings
from voxtrail_analytics.methods.sound import Sound
from voxtrail_analytics.saliency.ovbm import Speech, listen
from voxtrail_analytics.saliency.ovbm.chunks import STEP_SECONDS
from voxtrail_analytics.saliency.ovbm.heads import Joined
from voxtrail_analytics.saliency.ovbm.resnet import Network
from voxtrail_analytics.saliency.ovbm.speech import Biomarker
from voxtrail_analytics.saliency.ovbm.training import fit_sessions
from voxtrail_analytics.speech import hub
from voxtrail_analytics.speech.analysis import Clip, FeatureSet
from voxtrail_analytics.speech.analyzer import Analyzer


def _listed(given: Any) -> Any:
    return given.split(",") if isinstance(given, str) else given


class OvbmSettings(Settings):
    audio_backbone: str = "facebook/wav2vec2-base-960h"
    """WavLM, wav2vec 2.0, HuBERT or XLS-R, by hub name or folder."""
    networks: Annotated[tuple[FilePath, ...], BeforeValidator(_listed)] = ()
    """Biomarkers from `voxtrail ovbm pretrain`, with commas between."""
    cookie_theft: bool = False
    """The recordings describe that picture, so its four words count."""


class Ovbm(Estimator[OvbmSettings]):
    defaults = OvbmSettings()
    needs_audio, needs_text = True, False

    def __init__(self, settings: OvbmSettings, context: Context) -> None:
        super().__init__(settings, context)
        self.needs_text = settings.cookie_theft
        self._networks = [Network.load(path) for path in settings.networks]
        if len({network.biomarker.axis for network in self._networks}) < len(self._networks):
            raise InputError("Two of the networks are for the same axis.")
        speech = context.speech.model_copy(update={"audio_model": settings.audio_backbone})
        self._analyzer = Analyzer(speech)

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        heard = zip(self._speech(samples), samples, strict=True)
        sessions = [(speech, each.person, bool(each.label)) for speech, each in heard if speech]
        model, biomarkers = fit_sessions(sessions, self.context.seed)

        def predict(new: Sequence[Sample]) -> np.ndarray:
            both = zip(new, self._speech(new), strict=True)
            impaired = expit([self._read(model, biomarkers, *each) for each in both])
            return np.column_stack([1 - impaired, impaired])

        return predict

    def _read(
        self, model: Joined, biomarkers: list[Biomarker], sample: Sample, speech: Speech | None
    ) -> float:
        if speech is None:
            self.context.note(f"{sample.id} has no usable speech, and got even odds.")
            return 0.0
        verdict = model.predict([speech.features[each] for each in biomarkers])
        axes = verdict.by_axis([each.axis for each in biomarkers])
        steps = zip(speech.spans.tolist(), verdict.chunks[STEP_SECONDS].tolist(), strict=True)
        stretches = [{"start": a, "end": b, "log_odds": value} for (a, b), value in steps]
        self.context.details[sample.id] = {"axes": axes, "stretches": stretches}
        return axes["mean"]

    def _speech(self, samples: Sequence[Sample]) -> list[Speech | None]:
        settings, sounds = self.settings, [Sound.of(sample) for sample in samples]
        models = [*map(stamp, [hub.locate(settings.audio_backbone), *settings.networks])]
        maker = ["Listening", 1, models, self.context.hardware]
        packed = self.context.cache.map(maker, sounds, self._listen, key=lambda s: s.key, batch=4)
        found = [Speech.from_arrays(load(each.tobytes()), item=1) for each in packed]
        return [
            speech.with_cookie_theft(sample.text) if speech and settings.cookie_theft else speech
            for sample, speech in zip(samples, found, strict=True)
        ]

    def _listen(self, sounds: list[Sound]) -> list[np.ndarray]:
        # Any transcript keeps the recogniser from running, and only the sound is wanted.
        clips = [Clip(each.whole(), exclude=each.others(), transcript="speech") for each in sounds]
        analyses = self._analyzer.analyze(clips, [FeatureSet.SPEECH_EMBEDDING])
        heard = [listen(a, c.audio, self._networks) for a, c in zip(analyses, clips, strict=True)]
        return [np.frombuffer(save(each.to_arrays() if each else {}), np.uint8) for each in heard]
