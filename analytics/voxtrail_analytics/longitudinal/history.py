"""Each feature's level over time: a random walk seen through noise, followed by a Kalman filter.

The filter runs forward only, so a later session cannot alter an earlier level. It trusts the past
less after a long gap, and carries the level over a missing value.
"""

import numpy as np

VARIOGRAM_LAGS = (1, 2, 3)
# A feature's own drift counts as much as the typical one once this many people have shown it.
PEOPLE_TO_TRUST = 50
DRIFT_RANGE = (0.03, 30.0)  # in noise variances per typical gap


def estimate_drift(values: np.ndarray, time: np.ndarray, track: np.ndarray) -> np.ndarray:
    """How fast each level wanders, in noise variances per unit of time.

    The expected squared difference of two sessions is 2 * noise + wander * gap.
    """
    order = np.argsort(track, kind="stable")
    earlier = np.concatenate([order[:-lag] for lag in VARIOGRAM_LAGS])
    later = np.concatenate([order[lag:] for lag in VARIOGRAM_LAGS])
    alike = (track[earlier] == track[later]) & (time[later] > time[earlier])
    earlier, later = earlier[alike], later[alike]
    if not len(earlier):
        return np.ones(values.shape[1])
    gap = time[later] - time[earlier]
    typical_gap = np.quantile(gap, 0.25)
    gap = gap / typical_gap

    squared = (values[later] - values[earlier]) ** 2
    seen, squared = ~np.isnan(squared), np.nan_to_num(squared)
    count = np.maximum(seen.sum(axis=0), 1)
    mean_gap, mean = gap @ seen / count, squared.sum(axis=0) / count
    gap_variance = gap**2 @ seen / count - mean_gap**2
    wander = (gap @ squared / count - mean_gap * mean) / np.maximum(gap_variance, 0.1)
    noise = np.maximum(mean - wander * mean_gap, 1e-9) / 2
    own = np.log(np.clip(wander / noise, *DRIFT_RANGE))

    people = len(np.unique(track[later]))
    trust = people / (people + PEOPLE_TO_TRUST)
    return np.exp(trust * own + (1 - trust) * np.median(own)) / typical_gap


def follow(
    values: np.ndarray, time: np.ndarray, track: np.ndarray, drift: np.ndarray
) -> np.ndarray:
    """The level at each session, or 0 (the cohort's centre) before a feature's first value."""
    order = np.argsort(track, kind="stable")
    visit = np.arange(len(track)) - np.searchsorted(track[order], track[order])
    seen = ~np.isnan(values)
    level, precision = np.nan_to_num(values), seen.astype(float)
    for number in range(1, visit.max(initial=0) + 1):
        places = np.flatnonzero(visit == number)
        now, before = order[places], order[places - 1]
        wandered = np.outer(time[now] - time[before], drift)
        remembered = precision[before] / (1 + precision[before] * wandered)
        precision[now] += remembered
        gain = seen[now] / np.maximum(precision[now], 1)
        level[now] = level[before] + gain * (level[now] - level[before])
    return level
