"""AD-GNN's vector and the speech encoder's, joined by concatenation or a cross network."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from voxtrail_analytics.methods.ad_gnn import AdGnnSettings, Text, TextGraph, TextReader
from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.encoders import Ear, Hearing
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.networks import OnFeatures, Standardise, perceptron
from voxtrail_analytics.methods.sound import Sound

Both = tuple[Text, np.ndarray]


class FusionSettings(Hearing, AdGnnSettings):
    fusion: Literal["concatenation", "cross"] = "concatenation"
    cross_layers: int = Field(default=2, ge=1, le=16)


class CrossNetwork(nn.Module):
    """Wang and others' layers: x[l + 1] = x[0] (x[l] . w[l]) + b[l] + x[l]."""

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.randn(layers, width) / width)
        self.biases = nn.Parameter(torch.zeros(layers, width))

    def forward(self, first: Tensor) -> Tensor:
        crossed = first
        for weight, bias in zip(self.weights, self.biases, strict=True):
            crossed = first * (crossed @ weight)[:, None] + bias + crossed
        return crossed


class _Network(nn.Module):
    def __init__(self, training: Sequence[Both], settings: FusionSettings, classes: int) -> None:
        super().__init__()
        width, scale = settings.width, Standardise([sound for _, sound in training])
        self.text = TextGraph(training[0][0].words.shape[1], settings)
        self.project_text = nn.Linear(width, width)
        self.project_sound = nn.Sequential(scale, nn.Linear(scale.width, width))
        crossing = settings.fusion == "cross"
        self.cross = CrossNetwork(2 * width, settings.cross_layers) if crossing else nn.Identity()
        self.classify = perceptron(2 * width, width, classes, settings.dropout)

    def forward(self, batch: Sequence[Both]) -> tuple[Tensor, Tensor]:
        texts, sounds = zip(*batch, strict=True)
        vectors, penalty = self.text(texts)
        joined = torch.cat([self.project_text(vectors), self.project_sound(sounds)], -1)
        return self.classify(self.cross(joined)), penalty


class Fusion(OnFeatures[FusionSettings]):
    defaults = FusionSettings()
    needs_audio = True

    def __init__(self, settings: FusionSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._read, self._hear = TextReader(settings, context), Ear(settings, context)

    def features(self, samples: Sequence[Sample]) -> list[Both]:
        sounds = self._hear([Sound.of(sample) for sample in samples])
        return [*zip(self._read(samples), sounds, strict=True)]

    def network(self, features: Sequence[Both]) -> nn.Module:
        return _Network(features, self.settings, self.context.classes)
