"""Could these features predict labels this well if labels had been dealt to people at random?

Whole people are permuted, each with their mean label, so recognising a voice earns nothing.
"""

from collections.abc import Callable

import numpy as np

from voxtrail_analytics.longitudinal.encoding import Encoder
from voxtrail_analytics.longitudinal.panel import Panel, Record
from voxtrail_analytics.longitudinal.ridge import PENALTIES, Ridge
from voxtrail_analytics.longitudinal.state import impairment

# A study retrains as labels arrive. Seven looks at this level keep false activations under 5%.
ALPHA = 0.005
PERMUTATIONS = 1999
BATCH = 100

Predictor = Callable[[np.ndarray], np.ndarray]


class Permutation(Record):
    correlation: float
    p_value: float
    permutations: int

    @property
    def passed(self) -> bool:
        return self.p_value <= ALPHA


def permute_learning(panel: Panel, seed: int = 0) -> Permutation:
    """Refits the default's ridge, leaving out one person at a time, for each permutation.

    The encoding is fitted without labels and each permutation chooses its own best penalty,
    so nothing favours the true labels.
    """
    panel = panel.of_labelled_people()
    design = Encoder.fit(panel, np.zeros(len(panel))).encode(panel)[0][panel.labelled]
    ridge = Ridge(design - design.mean(axis=0), panel.code[panel.labelled])
    return _permute(panel, [ridge.person_smoother(penalty) for penalty in PENALTIES[2::3]], seed)


def permute_predictions(panel: Panel, below: np.ndarray, seed: int = 0) -> Permutation:
    """For probabilities from a model that never saw these people, so nothing needs refitting."""
    by_person = panel.person_means(np.where(panel.labelled, below, np.nan))
    return _permute(panel, [lambda _: by_person[:, None]], seed)


def _permute(panel: Panel, predictors: list[Predictor], seed: int) -> Permutation:
    target = panel.person_means(impairment(panel))
    target = target - target.mean()

    def statistic(targets: np.ndarray) -> np.ndarray:
        return np.max([_correlation(predict(targets), targets) for predict in predictors], axis=0)

    observed, random = statistic(target[:, None])[0], np.random.default_rng(seed)
    as_good = done = 0
    # Stops once no run of luck in the remaining permutations could bring p down to ALPHA.
    while done < PERMUTATIONS and (1 + as_good) / (1 + PERMUTATIONS) <= ALPHA:
        count = min(BATCH, PERMUTATIONS - done)
        shuffled = random.permuted(np.tile(target, (count, 1)), axis=1).T
        as_good += int((statistic(shuffled) >= observed - 1e-9).sum())
        done += count
    return Permutation(correlation=observed, p_value=(1 + as_good) / (1 + done), permutations=done)


def _correlation(predicted: np.ndarray, targets: np.ndarray) -> np.ndarray:
    predicted = predicted - predicted.mean(axis=0)
    scale = np.linalg.norm(predicted, axis=0) * np.linalg.norm(targets, axis=0)
    return (predicted * targets).sum(axis=0) / np.maximum(scale, 1e-9)
