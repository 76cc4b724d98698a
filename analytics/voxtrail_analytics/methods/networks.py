"""What the methods that train a small network on frozen features have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Estimator, Predictor
from voxtrail_analytics.methods.training import Training, infer, train

S = TypeVar("S", bound=Training)


class OnFeatures(Estimator[S]):
    @abstractmethod
    def features(self, samples: Sequence[Sample]) -> Sequence[Any]:
        """One for each sample, made without its label or any other sample."""

    @abstractmethod
    def network(self, features: Sequence[Any]) -> nn.Module:
        """Untrained. It turns a list of features into logits, and a penalty for the loss."""

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        features = self.features(samples)
        model = self.network(features)
        labels = torch.tensor([each.label for each in samples], device=self.context.hardware.device)

        def loss(rows: list[int]) -> Tensor:
            logits, penalty = model([features[row] for row in rows])
            return functional.cross_entropy(logits, labels[rows]) + penalty

        def probabilities(batch: list[Any]) -> Tensor:
            return model(batch)[0].softmax(-1)

        train(model, range(len(samples)), loss, self.settings, self.context)
        return lambda new: infer(
            model, self.features(new), probabilities, self.settings, self.context
        )


class Standardise(nn.Module):
    """Stacks vectors, and scales them by the mean and deviation of the training fold."""

    def __init__(self, training: Sequence[np.ndarray] | np.ndarray) -> None:
        super().__init__()
        rows = torch.from_numpy(np.array(training))
        self.width = rows.shape[1]
        self.register_buffer("mean", rows.mean(0))
        self.register_buffer("deviation", rows.std(0, correction=0).clamp_min(1e-4))

    def forward(self, vectors: Sequence[np.ndarray]) -> Tensor:
        rows = torch.from_numpy(np.array(vectors)).to(self.mean.device)
        return (rows - self.mean) / self.deviation


def both_ways(lstm: Any, steps: Tensor, mask: Tensor) -> Tensor:
    """What a bidirectional LSTM gives for packed rows, but trains twice as fast on a CPU.

    There, PyTorch's own builds a gradient the size of the whole batch at every step.
    """
    rows, places = (torch.arange(size, device=mask.device) for size in mask.shape)
    # Turns each row round, and leaves its padding at the end.
    turned = rows[:, None], (mask.sum(1, keepdim=True) - 1 - places) % len(places)
    words, inputs = steps[mask], []
    for weight, _, bias, other_bias in lstm.all_weights:
        found = functional.linear(words, weight, bias + other_bias)
        inputs.append(found.new_zeros(*mask.shape, len(weight)).index_put((mask,), found))
    recurrent = torch.stack([weights[1].T for weights in lstm.all_weights])
    output = cell = steps.new_zeros(2, len(steps), lstm.hidden_size)
    outputs = []
    for step in torch.stack([inputs[0], inputs[1][turned]]).unbind(2):
        enter, keep, new, leave = step.baddbmm(output, recurrent).chunk(4, -1)
        cell = keep.sigmoid() * cell + enter.sigmoid() * new.tanh()
        outputs.append(output := leave.sigmoid() * cell.tanh())
    forwards, backwards = torch.stack(outputs, 2)
    return torch.cat([forwards, backwards[turned]], -1) * mask[..., None]


def perceptron(inputs: int, width: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, outputs)
    )


def padded(rows: Sequence[np.ndarray], device: torch.device) -> tuple[Tensor, Tensor]:
    """Sequences of unequal length as one tensor, and a mask that is true where it is no padding."""
    values = nn.utils.rnn.pad_sequence([torch.from_numpy(each) for each in rows], batch_first=True)
    mask = torch.arange(values.shape[1]) < torch.tensor([len(each) for each in rows])[:, None]
    return values.to(device), mask.to(device)
