"""The default model of state: is this session below the cutoff, and at what total?"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from scipy.stats import norm

from voxtrail_analytics.longitudinal.calibration import fit_logit
from voxtrail_analytics.longitudinal.panel import Panel
from voxtrail_analytics.longitudinal.ridge import Ridge, Uncertainty, weigh

COVERAGE = 0.9
TAILS = ((1 - COVERAGE) / 2, (1 + COVERAGE) / 2)
# The soft label's width in standard deviations of the total: about a screening test's retest error.
SOFTNESS = 1 / 3


def impairment(panel: Panel) -> np.ndarray:
    """What the model learns: a centred soft label, NaN without one.

    Totals of 25 and 26 differ by noise, so they get nearly the same value; 15 and 5 are both
    plainly impaired, so the long tail of low totals does not steer the fit.
    """
    target = panel.label
    if (scored := ~np.isnan(panel.score)).any():
        totals, cutoff = panel.score[scored], panel.schema.cutoff
        under, over = totals[totals < cutoff], totals[totals >= cutoff]
        boundary = (under.max() + over.min()) / 2 if len(under) and len(over) else cutoff
        soft = expit((boundary - panel.score) / (SOFTNESS * totals.std() or 1))
        target = np.where(np.isnan(target), soft, target)
    return _standardise(target)


def severity(panel: Panel) -> np.ndarray:
    """Impairment on a scale that does not level off, where every label has a total."""
    if np.isnan(panel.score[panel.labelled]).any():
        return impairment(panel)
    return _standardise(-panel.score)


def _standardise(values: np.ndarray) -> np.ndarray:
    return (values - np.nanmean(values)) / (np.nanstd(values) or 1)


@dataclass(frozen=True)
class Detector:
    """A ridge index of impairment, and the logistic curve that calibrates it."""

    centre: np.ndarray
    weights: np.ndarray
    uncertainty: Uncertainty
    intercept: float
    slope: float
    covariance: np.ndarray
    threshold: float

    @classmethod
    def fit(
        cls, design: np.ndarray, panel: Panel, target: np.ndarray
    ) -> tuple["Detector", np.ndarray]:
        """Also gives each session's index from the fit that left its person out."""
        rows = panel.labelled
        centre, code, below = design[rows].mean(axis=0), panel.code[rows], panel.below[rows]
        ridge = Ridge(design[rows] - centre, code)
        solution = ridge.solve(target[rows])
        terms = np.zeros((len(code), 2, 2))
        terms[:, 1, 0], terms[:, 1, 1] = 1, solution.held_out
        # A person's sessions repeat each other, so the prior is weighed against people.
        repeats = len(code) / len(np.unique(code))
        penalty = repeats * np.array([0.001, 0.1])
        (intercept, slope), covariance = fit_logit(terms, below.astype(int), penalty, rising=(1,))
        miss = below - expit(intercept + slope * solution.held_out)
        clustering = max(1, (np.bincount(code, miss) ** 2).sum() / (miss**2).sum())
        detector = cls(
            centre=centre,
            weights=solution.weights,
            uncertainty=ridge.uncertainty(solution, target[rows]),
            intercept=intercept,
            slope=slope,
            covariance=covariance * clustering,
            # On calibrated probabilities, the prevalence maximises balanced accuracy.
            threshold=expit(intercept + slope * solution.held_out).mean(),
        )
        held_out = np.full(len(panel), np.nan)
        held_out[rows] = solution.held_out
        return detector, held_out

    def index(self, design: np.ndarray) -> np.ndarray:
        return weigh(design - self.centre, self.weights)

    def log_odds(self, design: np.ndarray) -> np.ndarray:
        return self.intercept + self.slope * self.index(design)

    def contributions(self, design: np.ndarray) -> np.ndarray:
        """Each column's share of the log-odds, beyond the intercept."""
        return self.slope * self.weights * (design - self.centre)

    def interval(self, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far the probability could move had other people been in the training data."""
        terms = np.column_stack([np.ones(len(design)), self.index(design)])
        of_curve = (weigh(terms, self.covariance) * terms).sum(axis=1)
        of_weights = self.uncertainty.variance(design - self.centre)
        margin = norm.ppf(TAILS[1]) * np.sqrt(of_curve + self.slope**2 * of_weights)
        return expit(self.log_odds(design) - margin), expit(self.log_odds(design) + margin)


@dataclass(frozen=True)
class Gauge:
    """The total that a test given at this session would show."""

    intercept: float
    weights: np.ndarray
    margins: np.ndarray  # quantiles of the errors on people left out
    limits: np.ndarray

    @classmethod
    def fit(cls, design: np.ndarray, panel: Panel) -> tuple["Gauge", np.ndarray]:
        """Also gives each session's total from the fit that left its person out."""
        rows = ~np.isnan(panel.score)
        centre, totals = design[rows].mean(axis=0), panel.score[rows]
        solution = Ridge(design[rows] - centre, panel.code[rows]).solve(totals - totals.mean())
        held_out = np.full(len(panel), np.nan)
        held_out[rows] = totals.mean() + solution.held_out
        gauge = cls(
            intercept=totals.mean() - centre @ solution.weights,
            weights=solution.weights,
            margins=np.quantile(totals - held_out[rows], TAILS),
            limits=np.array([min(0, totals.min()), totals.max()]),
        )
        return gauge, held_out

    def total(self, design: np.ndarray) -> np.ndarray:
        return self.intercept + weigh(design, self.weights)

    def reading(self, design: np.ndarray) -> np.ndarray:
        """Sessions x (total, low, high)."""
        return np.clip(self.total(design)[:, None] + [0, *self.margins], *self.limits)
