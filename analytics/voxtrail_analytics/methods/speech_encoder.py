"""A frozen speech encoder's mean over the participant's speech, into a perceptron."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field
from torch import Tensor, nn

from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.encoders import Ear, Hearing
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.networks import OnFeatures, Standardise, perceptron
from voxtrail_analytics.methods.sound import Sound
from voxtrail_analytics.methods.training import Training


class SpeechEncoderSettings(Hearing, Training):
    width: int = Field(default=300, ge=1, le=4096)
    dropout: float = Field(default=0.3, ge=0, lt=1)


class _Network(nn.Sequential):
    def forward(self, vectors: Sequence[np.ndarray]) -> tuple[Tensor, float]:
        return super().forward(vectors), 0.0


class SpeechEncoder(OnFeatures[SpeechEncoderSettings]):
    defaults = SpeechEncoderSettings()
    needs_audio, needs_text = True, False

    def __init__(self, settings: SpeechEncoderSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._hear = Ear(settings, context)

    def features(self, samples: Sequence[Sample]) -> list[np.ndarray]:
        return [*self._hear([Sound.of(sample) for sample in samples])]

    def network(self, features: Sequence[np.ndarray]) -> nn.Module:
        scale, width, dropout = Standardise(features), self.settings.width, self.settings.dropout
        return _Network(scale, perceptron(scale.width, width, self.context.classes, dropout))
