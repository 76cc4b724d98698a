"""One network hears each recording and its transcript in a synthetic voice, and pairs them."""

from collections.abc import Sequence
from math import log
from typing import Any

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from transformers import AutoFeatureExtractor, AutoModel

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.encoders import Ear, Hearing, windows
from voxtrail_analytics.methods.estimator import Context, Estimator, Predictor
from voxtrail_analytics.methods.networks import Standardise, perceptron
from voxtrail_analytics.methods.sound import Sound
from voxtrail_analytics.methods.training import Training, infer, train
from voxtrail_analytics.speech import hub
from voxtrail_analytics.speech.audio import RATE, Samples
from voxtrail_analytics.speech.voice import Voice, synthesize_all


class ClippoSettings(Hearing, Training):
    epochs: PositiveInt = 100
    batch_size: PositiveInt = 4
    learning_rate: PositiveFloat = 1.5e-5
    tune_encoder: bool = False
    """Trains the encoder's transformer too, as the paper does. It takes a GPU."""
    width: int = Field(default=300, ge=1, le=4096)
    contrastive_weight: NonNegativeFloat = 1.0
    real_weight: NonNegativeFloat = 1.0
    synthetic_weight: NonNegativeFloat = 1.0


def contrastive_loss(real: Tensor, synthetic: Tensor, temperature: Tensor) -> Tensor:
    """Equation 14: each recording should pick its own transcript out of the batch, and back."""
    scores = functional.normalize(real) @ functional.normalize(synthetic).T * temperature.exp()
    own = torch.arange(len(scores), device=scores.device)
    return (functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)) / 2


class Twin(nn.Module):
    """Real and synthetic speech go through the same weights."""

    def __init__(self, encoder: Any, settings: ClippoSettings, classes: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.embed = nn.Sequential(encoder, perceptron(encoder.width, width, width, 0))
        self.classify = nn.Linear(width, classes)
        self.temperature = nn.Parameter(torch.tensor(log(10)))

    def forward(self, real: Sequence[Any]) -> Tensor:
        return self.classify(self.embed(real)).softmax(-1)

    def loss(self, real: Sequence[Any], synthetic: Sequence[Any], labels: Tensor) -> Tensor:
        """Equation 15."""
        settings, heard, read = self.settings, self.embed(real), self.embed(synthetic)
        return (
            settings.contrastive_weight * contrastive_loss(heard, read, self.temperature)
            + settings.real_weight * functional.cross_entropy(self.classify(heard), labels)
            + settings.synthetic_weight * functional.cross_entropy(self.classify(read), labels)
        )


class _Tuned(nn.Module):
    """The speech encoder with its transformer open to training. Its convolutions stay frozen."""

    def __init__(self, settings: Hearing) -> None:
        super().__init__()
        # Masking draws from an unseeded generator, and a dropped layer would blur which is read.
        steady = {"apply_spec_augment": False, "layerdrop": 0.0}
        self.model, _ = hub.load_network(AutoModel, settings.audio_backbone)
        if self.model.main_input_name != "input_values":
            raise InputError(f"The model {settings.audio_backbone} is not a speech encoder.")
        self.model.config.update(steady)
        if settings.audio_layer == "middle":
            del self.model.encoder.layers[(len(self.model.encoder.layers) + 1) // 2 :]
        self.model.feature_extractor._freeze_parameters()
        self.prepare = hub.load(AutoFeatureExtractor, settings.audio_backbone)
        self.width = self.model.config.hidden_size

    def forward(self, sounds: Sequence[Sound | Samples]) -> Tensor:
        clips = (each.joined() if isinstance(each, Sound) else each for each in sounds)
        return torch.stack([torch.cat([*map(self._frames, windows(c))]).mean(0) for c in clips])

    def _frames(self, window: Samples) -> Tensor:
        values = self.prepare(window, sampling_rate=RATE, return_tensors="pt").input_values
        # Worked out again on the way back, so that memory holds one window's layers at a time.
        return checkpoint(
            lambda x: self.model(x)[0][0], values.to(self.model.device), use_reentrant=False
        )


class Clippo(Estimator[ClippoSettings]):
    defaults = ClippoSettings()
    needs_audio = True

    def __init__(self, settings: ClippoSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._hear = Ear(settings, context)

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        settings, context = self.settings, self.context
        real, texts = self._real(samples), [sample.text for sample in samples]
        if settings.tune_encoder:
            synthetic = context.cache.map(["Synthesising", Voice.PROMPT], texts, synthesize_all)
            encoder = _Tuned(settings)
        else:
            context.note("The speech encoder is frozen; the paper trains it too (tune_encoder).")
            synthetic = [*self._hear.read_aloud(texts)]
            encoder = Standardise(np.vstack([real, synthetic]))
        model = Twin(encoder, settings, context.classes)
        labels = torch.tensor([sample.label for sample in samples], device=context.hardware.device)

        def loss(rows: list[int]) -> Tensor:
            return model.loss([real[k] for k in rows], [synthetic[k] for k in rows], labels[rows])

        train(model, range(len(samples)), loss, settings, context)
        return lambda new: infer(model, self._real(new), model, settings, context)

    def _real(self, samples: Sequence[Sample]) -> list[Any]:
        sounds = [Sound.of(sample) for sample in samples]
        return sounds if self.settings.tune_encoder else [*self._hear(sounds)]
