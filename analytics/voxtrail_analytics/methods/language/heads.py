"""Classifiers for fine-tuning.

Each is standardised on the training fold and starts from zero weights. At the paper's learning
rate, a random start would outweigh all that a few dozen people can teach it.
"""

import torch
from torch import Tensor, nn


class _Linear(nn.Module):
    def __init__(self, training: Tensor, dropout: float, *, bias: bool = True) -> None:
        super().__init__()
        spread = training.std(0, correction=0)
        self.register_buffer("centre", training.mean(0) * bias)
        self.register_buffer("spread", torch.where(spread > 1e-6, spread, 1))
        self.dropout, self.linear = nn.Dropout(dropout), nn.Linear(training.shape[1], 1, bias)
        for weight in self.linear.parameters():
            nn.init.zeros_(weight)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.linear(self.dropout((vectors - self.centre) / self.spread))


class StateHead(nn.Module):
    def __init__(self, histories: Tensor, dropout: float) -> None:
        super().__init__()
        self.impaired = _Linear(histories, dropout)

    def forward(self, histories: Tensor) -> Tensor:
        impaired = self.impaired(histories)
        return torch.cat([-impaired, impaired], 1)


class ChangeHead(nn.Module):
    """Swapping a pair's visits swaps improved and decline, so a pair teaches its reverse too."""

    def __init__(self, differences: Tensor, dropout: float) -> None:
        super().__init__()
        self.decline = _Linear(torch.cat([differences, -differences]), dropout, bias=False)
        self.steady = _Linear(differences.abs(), dropout)

    def forward(self, differences: Tensor) -> Tensor:
        decline = self.decline(differences)
        return torch.cat([-decline, self.steady(differences.abs()), decline], 1)
