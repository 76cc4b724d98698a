"""The default model of change between two sessions: the paper's three classes, and points.

Every term is either symmetric in the two sessions or changes sign with their order, so swapping
them exchanges "improved" with "decline" and negates the points, by construction.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.special import softmax

from voxtrail_analytics.longitudinal.calibration import fit_logit
from voxtrail_analytics.longitudinal.metrics import balanced_accuracy, confusion, macro_f1
from voxtrail_analytics.longitudinal.panel import CHANGES, Panel
from voxtrail_analytics.longitudinal.ridge import Ridge, weigh
from voxtrail_analytics.longitudinal.state import COVERAGE

Pairs = tuple[np.ndarray, np.ndarray]

# Outcomes as 2 * (first is below) + (second is below).
STAYED_ABOVE, DECLINED, IMPROVED, STAYED_BELOW = range(4)
# How far a class's rarity may count in its favour: at 1, balanced accuracy alone is served.
EAGERNESS = np.linspace(0.5, 1, 6)
# The weights that `Shift` starts from, since a small study sees too few real falls to learn them.
BELIEFS = np.array([0.7, 0, 0, 1])
NOISE_IN_MEDIANS = 3  # two standard deviations of a normal variable, in its median absolute value


def fit_within(
    design: np.ndarray, panel: Panel, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weights that follow a person's moves about their own mean, and their held-out index."""
    rows = ~np.isnan(target)
    joined = pd.DataFrame(np.column_stack([design[rows], target[rows]]))
    moves = (joined - joined.groupby(panel.track[rows]).transform("mean")).to_numpy()
    solution = Ridge(moves[:, :-1], panel.code[rows]).solve(moves[:, -1])
    held_out = np.full(len(panel), np.nan)
    held_out[rows] = solution.held_out
    return solution.weights, held_out


@dataclass(frozen=True)
class Crossing:
    """Joint probabilities of the two sessions' labels.

    `indices` has a row a session; its first column is the level of impairment, and every column's
    difference is evidence of a move.
    """

    weights: np.ndarray
    prior: np.ndarray
    boost: np.ndarray  # what each class's probability is multiplied by to choose one

    @classmethod
    def fit(cls, indices: np.ndarray, panel: Panel) -> "Crossing":
        known = ~np.isnan(panel.change)
        first, second = pairs = panel.pairs[0][known], panel.pairs[1][known]
        terms = _terms(indices, panel.time, pairs)
        outcome = (2 * panel.below[first] + panel.below[second]).astype(int)
        repeats = len(first) / len(np.unique(panel.code[first]))
        penalty = repeats * np.r_[0.01, 0.01, 0.1, np.full(terms.shape[2] - 3, 0.1)]
        weights = fit_logit(terms, outcome, penalty, rising=tuple(range(4, len(penalty))))[0]

        # Crossings are rare, so the likeliest class would nearly always be "no change".
        classes, truth = merge(softmax(terms @ weights, axis=1)), panel.change[known].astype(int)
        prior = classes.mean(axis=0)
        boosts = prior ** -EAGERNESS[:, None]
        tables = np.array([confusion(truth, (classes * b).argmax(1), len(CHANGES)) for b in boosts])
        return cls(weights, prior, boosts[(balanced_accuracy(tables) + macro_f1(tables)).argmax()])

    def outcomes(self, indices: np.ndarray, time: np.ndarray, pairs: Pairs) -> np.ndarray:
        return softmax((_terms(indices, time, pairs) * self.weights).sum(axis=2), axis=1)

    def choose(self, classes: np.ndarray, gap: np.ndarray) -> np.ndarray:
        return (classes * np.where(gap[:, None] < 0, self.boost[::-1], self.boost)).argmax(axis=1)


def merge(outcomes: np.ndarray) -> np.ndarray:
    """The four outcomes as the paper's three classes, in the order of `CHANGES`."""
    stayed = outcomes[:, STAYED_ABOVE] + outcomes[:, STAYED_BELOW]
    return np.column_stack([outcomes[:, IMPROVED], stayed, outcomes[:, DECLINED]])


def _terms(indices: np.ndarray, time: np.ndarray, pairs: Pairs) -> np.ndarray:
    first, second = pairs
    level, moves = indices[first, 0] + indices[second, 0], indices[second] - indices[first]
    crossed, direction = np.array([0, 1, 1, 0]), np.array([0, 1, -1, 0])
    terms = [
        np.tile(crossed, (len(first), 1)),
        np.tile([0, 0, 0, 1], (len(first), 1)),
        np.outer(np.sign(time[second] - time[first]), direction),  # decline is the commoner
        np.outer(np.abs(moves[:, 0]), crossed),
        # From here on, more impairment can only mean more of the label.
        np.outer(level, [0, 0.5, 0.5, 1]),
        *(np.outer(move, direction) for move in moves.T),
    ]
    return np.stack(terms, axis=2).astype(float)


@dataclass(frozen=True)
class Shift:
    """The change in the total.

    `totals` has a row a session and three opinions: from the history, from the person's moves
    about their own mean, and from the session alone. Most differences are noise and are shrunk,
    which would flatten a real collapse too. So the part of the last opinion's difference that
    lies beyond noise is a fourth term.
    """

    weights: np.ndarray
    noise: float
    per_time: float  # the cohort's trend, as far as the answers do not show it
    spread: np.ndarray  # expected error: a constant, then per unit of time and per point moved
    reach: float

    @classmethod
    def fit(cls, totals: np.ndarray, panel: Panel) -> "Shift":
        first, second = panel.pairs
        known = ~np.isnan(panel.score[first] + panel.score[second])
        first, second = first[known], second[known]
        truth, gap = (
            panel.score[second] - panel.score[first],
            panel.time[second] - panel.time[first],
        )
        moves = totals[second] - totals[first]
        noise = NOISE_IN_MEDIANS * float(np.median(np.abs(moves[:, -1])))
        terms = np.column_stack([_with_excess(moves, noise), gap, -gap])
        repeats = len(truth) / len(np.unique(panel.code[first]))
        prior = np.eye(len(BELIEFS), terms.shape[1]) * np.sqrt(3 * truth.var() * repeats)
        weights = nnls(np.vstack([terms, prior]), np.r_[truth, prior.diagonal() * BELIEFS])[0]
        points = terms @ weights
        errors, causes = np.abs(truth - points), _causes(gap, points)
        spread = np.maximum(nnls(causes, errors)[0], [1e-9, 0, 0])
        reach = np.quantile(errors / (causes @ spread), COVERAGE)
        return cls(weights[:-2], noise, weights[-2] - weights[-1], spread, float(reach))

    def reading(self, totals: np.ndarray, time: np.ndarray, pairs: Pairs) -> np.ndarray:
        """Pairs x (points, low, high)."""
        first, second = pairs
        gap = time[second] - time[first]
        terms = _with_excess(totals[second] - totals[first], self.noise)
        points = weigh(terms, self.weights) + self.per_time * gap
        margin = self.reach * weigh(_causes(gap, points), self.spread)
        return np.column_stack([points, points - margin, points + margin])


def _with_excess(moves: np.ndarray, noise: float) -> np.ndarray:
    return np.column_stack([moves, moves[:, -1] - moves[:, -1].clip(-noise, noise)])


def _causes(gap: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(gap)), np.abs(gap), np.abs(points)])
