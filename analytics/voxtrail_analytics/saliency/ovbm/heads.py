"""A light head on each biomarker, and the 1,024-unit layer that joins them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from voxtrail_analytics.saliency.axes import CHUNK_SECONDS

from .chunks import aggregate, chunk_means

JOINING_UNITS = 1024
COMPONENTS = 15
BATCH = 128
UPDATES = 150


@dataclass(frozen=True)
class Head:
    """A linear view of one biomarker: its own prediction, then its main components."""

    weights: np.ndarray
    offset: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, impaired: np.ndarray, shares: np.ndarray, seed: int) -> "Head":
        from sklearn.linear_model import Ridge
        from sklearn.utils.extmath import randomized_svd

        centre, spread = np.average(rows, axis=0, weights=shares), _spread(rows)
        standard = (rows - centre) / spread
        # There are far more features than people, so the penalty is as heavy as the data.
        ridge = Ridge(alpha=len(rows), solver="lsqr").fit(standard, 2.0 * impaired - 1, shares)
        count = min(COMPONENTS, min(standard.shape) - 1)
        axes = list(randomized_svd(standard, count, random_state=seed)[2]) if count else []
        view = np.array([ridge.coef_, *axes], dtype=np.float32).T
        # The components share one unit of variance, or they would drown the prediction.
        view /= _spread(standard @ view) * np.sqrt([1] + [count] * count)
        weights = view / spread[:, None]
        return cls(weights, -centre @ weights)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.weights + self.offset


@dataclass(frozen=True)
class Joined:
    """The whole network. Its log-odds are for equally common classes, and are not calibrated."""

    heads: list[Head]
    hidden: np.ndarray
    hidden_offset: np.ndarray
    output: np.ndarray
    output_offset: float

    @classmethod
    def fit(
        cls, chunks: Sequence[np.ndarray], impaired: np.ndarray, person: np.ndarray, seed: int
    ) -> "Joined":
        """`chunks` holds each biomarker's rows. Every person, and each class, weighs the same."""
        from sklearn.neural_network import MLPClassifier

        shares = 1 / np.bincount(person)[person]
        shares /= np.bincount(impaired, shares)[impaired]
        shares = (shares / shares.mean()).astype(np.float32)
        heads = [Head.fit(rows, impaired, shares, seed) for rows in chunks]
        inputs = np.hstack([head(rows) for head, rows in zip(heads, chunks, strict=True)])
        batch = min(BATCH, len(inputs))
        # A generator, not a number, or every epoch would be shuffled alike.
        random = np.random.RandomState(seed)
        layer = MLPClassifier((JOINING_UNITS,), alpha=1.0, batch_size=batch, random_state=random)
        for _ in range(ceil(UPDATES * batch / len(inputs))):
            layer.partial_fit(inputs, impaired, sample_weight=shares, classes=[0, 1])
        (hidden, output), (hidden_offset, output_offset) = layer.coefs_, layer.intercepts_
        return cls(heads, hidden, hidden_offset, output[:, 0], float(output_offset[0]))

    def predict(self, steps: Sequence[np.ndarray]) -> "Verdict":
        # The heads are linear, so pooling their few outputs equals pooling their many inputs.
        views = [head(rows) for head, rows in zip(self.heads, steps, strict=True)]
        by_size = {}
        for seconds in CHUNK_SECONDS:
            if len(chunks := chunk_means(np.hstack(views), seconds)):
                units = np.maximum(chunks @ self.hidden + self.hidden_offset, 0)
                by_size[seconds] = units @ self.output + self.output_offset
        return Verdict(by_size, [float(view[:, 0].mean()) for view in views])


@dataclass(frozen=True)
class Verdict:
    """What one network makes of one session. Higher is more like the impaired people."""

    chunks: dict[int, np.ndarray]  # each chunk's log-odds, by the sizes that fit
    heads: list[float]

    def by_axis(self, head_axes: Sequence[str]) -> dict[str, float]:
        pooled = {seconds: aggregate(values) for seconds, values in self.chunks.items()}
        axes = {f"chunks_{seconds}": ways["mean"] for seconds, ways in pooled.items()}
        for way in ("mean", "late", "early"):
            axes[way] = float(np.mean([ways[way] for ways in pooled.values()]))
        axes["ensemble"] = float(np.mean([axes["mean"], *self.heads]))
        return axes | {axis: head for axis, head in zip(head_axes, self.heads, strict=True) if axis}


def _spread(rows: np.ndarray) -> np.ndarray:
    spread = rows.std(axis=0)
    return np.where(spread > 1e-6, spread, 1)
