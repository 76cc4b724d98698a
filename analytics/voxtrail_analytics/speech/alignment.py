"""Word times, from where the decoder looked as it wrote each token."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from scipy.special import softmax


def token_edges(scores: NDArray[np.float32]) -> list[int]:
    """Shares the frames among the tokens, in order, given (heads, tokens, frames) of attention.

    Returns the frame at which each token starts, and then the number of frames.
    """
    weights = softmax(scores, axis=-1)
    weights = (weights - weights.mean(1, keepdims=True)) / (weights.std(1, keepdims=True) + 1e-9)
    fit = median_filter(weights.mean(0), size=(1, 5), mode="nearest")
    totals = np.pad(fit.cumsum(1), ((0, 0), (1, 0)))
    # gains[token][frame]: the best fit of the tokens before, if this one starts at that frame.
    best, gains = totals[0], []
    for total in totals[1:]:
        gains.append(best - total)
        best = np.maximum.accumulate(gains[-1]) + total
    edges = [fit.shape[1]]
    for gain in reversed(gains):
        edges.append(int(gain[: edges[-1] + 1].argmax()))
    return [0, *reversed(edges)]
