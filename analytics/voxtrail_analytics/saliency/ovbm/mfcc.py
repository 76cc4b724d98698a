"""The paper's front end: 200 cepstral coefficients every 10 ms, and its Poisson mask."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct, rfft
from scipy.stats import poisson

from voxtrail_analytics.speech.audio import RATE, Samples

WINDOW, HOP, FFT_SIZE, FILTERS = RATE // 50, RATE // 100, 2048, 200
_TINY = np.finfo(float).eps


def mfcc(samples: Samples) -> np.ndarray:
    """Frames x coefficients. What the paper leaves unsaid is as in the package that it used."""
    emphasised = np.append(samples[:1], samples[1:] - 0.97 * samples[:-1])
    padding = max(WINDOW - len(samples), (WINDOW - len(samples)) % HOP)
    frames = sliding_window_view(np.pad(emphasised, (0, padding)), WINDOW)[::HOP]
    power = np.abs(rfft(frames, FFT_SIZE)) ** 2 / FFT_SIZE
    cepstra = dct(np.log(np.maximum(power @ _mel_filters(), _TINY)), norm="ortho")
    cepstra *= 1 + 11 * np.sin(np.pi * np.arange(FILTERS) / 22)  # the lifter
    cepstra[:, 0] = np.log(np.maximum(power.sum(axis=1), _TINY))
    return cepstra.astype(np.float32)


def poisson_mask(image: np.ndarray) -> np.ndarray:
    """Each value times its Poisson probability at a rate of 1.

    The paper takes the value itself as the count, which is undefined for fractions and negative
    numbers. Here the count is the rounded magnitude of a standardised value, so the mask keeps
    ordinary values and fades the extreme ones.
    """
    return (image * poisson.pmf(np.rint(np.abs(image)), 1)).astype(np.float32)


@cache
def _mel_filters() -> np.ndarray:
    mels = np.linspace(0, np.log1p(RATE / 2 / 700), FILTERS + 2)
    edges = np.floor((FFT_SIZE + 1) * 700 * np.expm1(mels) / RATE)
    bins = np.arange(FFT_SIZE // 2 + 1)
    return np.column_stack([np.interp(bins, edges[i : i + 3], [0, 1, 0]) for i in range(FILTERS)])
