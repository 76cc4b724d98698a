"""Figures of merit, each computed for many resamples of people at once.

A resample is a row of `draws`: how many times each person was drawn. NaN means undefined.
"""

import numpy as np
from scipy import sparse

RESAMPLES = 500
CALIBRATION_BINS = 10
_CELLS_AT_ONCE = 200_000


def resample(people: int, seed: int = 0, count: int = RESAMPLES) -> np.ndarray:
    """Bootstrap draws by person. The first row is the sample itself."""
    draws = np.random.default_rng(seed).multinomial(people, np.full(people, 1 / people), count)
    return np.vstack([np.ones(people), draws])


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom == 0, np.nan, bottom)


def confusion(truth: np.ndarray, chosen: np.ndarray, classes: int) -> np.ndarray:
    """Counts with the truth down the side and the answer along the top."""
    return np.bincount(truth * classes + chosen, minlength=classes**2).reshape(classes, classes)


def totals(
    draws: np.ndarray,
    code: np.ndarray,
    cell: np.ndarray,
    cells: int,
    values: np.ndarray | None = None,
) -> np.ndarray:
    """Resamples x cells: the rows (or their `values`) that fall in each cell."""
    values = np.ones(len(code)) if values is None else values.astype(float)
    return draws @ sparse.csr_array((values, (code, cell)), shape=(draws.shape[1], cells))


def mean(draws: np.ndarray, code: np.ndarray, values: np.ndarray) -> np.ndarray:
    people = draws.shape[1]
    sums, counts = np.bincount(code, values, people), np.bincount(code, minlength=people)
    return ratio(draws @ sums, draws @ counts)


def partial_correlation(
    draws: np.ndarray, code: np.ndarray, first: np.ndarray, second: np.ndarray, given: np.ndarray
) -> np.ndarray:
    """The correlation of two columns, once a straight line in a third is taken out of both."""
    line, both = np.column_stack([np.ones(len(given)), given]), np.column_stack([first, second])
    x, y = (both - line @ np.linalg.lstsq(line, both)[0]).round(9).T

    def covariance(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return mean(draws, code, a * b) - mean(draws, code, a) * mean(draws, code, b)

    return ratio(covariance(x, y), np.sqrt(np.abs(covariance(x, x) * covariance(y, y))))


def accuracy(tables: np.ndarray) -> np.ndarray:
    return ratio(_hits(tables).sum(axis=-1), tables.sum(axis=(-2, -1)))


def recall(tables: np.ndarray) -> np.ndarray:
    return ratio(_hits(tables), tables.sum(axis=-1))


def balanced_accuracy(tables: np.ndarray) -> np.ndarray:
    return _macro(recall(tables))


def macro_precision(tables: np.ndarray) -> np.ndarray:
    """A class that occurs but is never answered has a precision of 0."""
    answered = tables.sum(axis=-2)
    return _macro(ratio(_hits(tables), np.where(answered, answered, tables.sum(axis=-1))))


def macro_f1(tables: np.ndarray) -> np.ndarray:
    return _macro(ratio(2 * _hits(tables), tables.sum(axis=-1) + tables.sum(axis=-2)))


def auc(
    draws: np.ndarray, code: np.ndarray, truth: np.ndarray, probabilities: np.ndarray
) -> np.ndarray:
    """The area under the ROC curve; for three classes, the mean of each against the rest."""
    classes = range(probabilities.shape[1]) if probabilities.shape[1] > 2 else [1]
    areas = [_auc(draws, code, truth == k, probabilities[:, k]) for k in classes]
    return _macro(np.column_stack(areas))


def _auc(draws: np.ndarray, code: np.ndarray, hit: np.ndarray, score: np.ndarray) -> np.ndarray:
    levels, rank = np.unique(score.round(12), return_inverse=True)
    shape = (len(levels), draws.shape[1])
    hits, misses = (
        sparse.csr_array((np.ones(s.sum()), (rank[s], code[s])), shape) for s in (hit, ~hit)
    )
    by_person, (wins, positives, negatives) = draws.T.copy(), np.zeros((3, len(draws)))
    step = max(1, _CELLS_AT_ONCE // len(draws))
    for start in range(0, len(levels), step):
        positive, negative = (side[start : start + step] @ by_person for side in (hits, misses))
        wins += (positive * (negatives + negative.cumsum(axis=0) - negative / 2)).sum(axis=0)
        positives += positive.sum(axis=0)
        negatives += negative.sum(axis=0)
    return ratio(wins, positives * negatives)


def brier(
    draws: np.ndarray, code: np.ndarray, truth: np.ndarray, probabilities: np.ndarray
) -> np.ndarray:
    """Halved over the classes, so that it runs from 0 to 1 and is the usual score for two."""
    misses = probabilities - np.eye(probabilities.shape[1])[truth]
    return mean(draws, code, (misses**2).sum(axis=1) / 2)


def calibration_error(
    draws: np.ndarray, code: np.ndarray, truth: np.ndarray, probabilities: np.ndarray
) -> np.ndarray:
    """The mean distance between stated and observed rates, over bins and then classes."""
    gaps = [
        np.abs(totals(draws, code, bin_of(stated), CALIBRATION_BINS, stated - (truth == k))).sum(1)
        for k, stated in enumerate(probabilities.T)
    ]
    return ratio(np.mean(gaps, axis=0), draws @ np.bincount(code, minlength=draws.shape[1]))


def bin_of(probability: np.ndarray) -> np.ndarray:
    return np.minimum(probability * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)


def _hits(tables: np.ndarray) -> np.ndarray:
    return np.diagonal(tables, axis1=-2, axis2=-1)


def _macro(by_class: np.ndarray) -> np.ndarray:
    """The mean over the classes for which the figure is defined."""
    return ratio(np.nansum(by_class, axis=-1), (~np.isnan(by_class)).sum(axis=-1))
