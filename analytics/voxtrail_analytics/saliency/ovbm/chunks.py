"""OVBM's Brain OS: overlapping chunks, and three ways to pool their predictions."""

import numpy as np

STEP_SECONDS = 2  # the paper's hop, and the span over which the encoder's frames are pooled


def chunk_means(steps: np.ndarray, seconds: int) -> np.ndarray:
    """A row for each chunk of that length, one starting at every step. None if too few steps."""
    length = seconds // STEP_SECONDS
    totals = np.cumsum(np.insert(steps, 0, 0, axis=0), axis=0, dtype=np.float64)
    return ((totals[length:] - totals[:-length]) / length).astype(np.float32)


def aggregate(predictions: np.ndarray) -> dict[str, float]:
    rising = np.arange(1, len(predictions) + 1)
    return {
        "mean": float(predictions.mean()),
        "late": float(np.average(predictions, weights=rising)),
        "early": float(np.average(predictions, weights=rising[::-1])),
    }
