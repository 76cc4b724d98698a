"""What a method must beat before it can be said to have heard anything."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.signal import welch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Estimator, Predictor, Settings
from voxtrail_analytics.methods.sound import Sound, without
from voxtrail_analytics.speech.activity import find_speech
from voxtrail_analytics.speech.audio import RATE

_BANDS, _WINDOW = 16, 256


class Majority(Estimator[Settings]):
    needs_text = needs_torch = False

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        counts = np.bincount([each.label or 0 for each in samples], minlength=self.context.classes)
        # Holding someone out tips equal classes against them, which would put this under chance
        # and flatter every method. So a lead of one person is a tie, and goes to the first class.
        one_person = max(Counter(each.person for each in samples).values())
        commonest = np.argmax(counts >= counts.max() - one_person)
        return lambda new: np.eye(len(counts))[[commonest] * len(new)]


class _Logistic(Estimator[Settings]):
    needs_torch = False

    @abstractmethod
    def measure(self, samples: Sequence[Sample]) -> np.ndarray: ...

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        model = make_pipeline(
            StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)
        )
        model.fit(self._inputs(samples), [sample.label for sample in samples])
        # A training fold may lack one of the three kinds of change.
        columns = np.eye(self.context.classes)[model.classes_]
        return lambda new: model.predict_proba(self._inputs(new)) @ columns

    def _inputs(self, samples: Sequence[Sample]) -> np.ndarray:
        now = self.measure(samples)
        if self.context.task == "state":
            return now
        return now - self.measure([sample.earlier[0] for sample in samples])


class WordCount(_Logistic):
    def measure(self, samples: Sequence[Sample]) -> np.ndarray:
        return np.log1p([[len(sample.words)] for sample in samples])


class SilenceOnly(_Logistic):
    """How long the pauses are, and how the room and the recorder sound in them."""

    needs_audio, needs_text = True, False

    def measure(self, samples: Sequence[Sample]) -> np.ndarray:
        sounds = [Sound.of(sample) for sample in samples]
        found = self.context.cache.map(
            ["Silences", 1], sounds, lambda batch: [*map(_silence, batch)], key=lambda s: s.key
        )
        return np.stack(found)


def _silence(sound: Sound) -> np.ndarray:
    audio = sound.joined()
    pauses = without([(0, len(audio))], find_speech(audio).spans if len(audio) else [])
    quiet = np.concatenate([np.zeros(_WINDOW), *(audio[int(a) : int(b)] for a, b in pauses)])
    _, power = welch(quiet, nperseg=_WINDOW, average="median")
    spectrum = np.log(power[1:].reshape(_BANDS, -1).mean(axis=1) + 1e-14)
    return np.array(
        [len(quiet) / (len(audio) + _WINDOW), len(quiet) / RATE / (len(pauses) or 1), *spectrum]
    )
