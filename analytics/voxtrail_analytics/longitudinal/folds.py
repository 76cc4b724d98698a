"""Cross-validation by person, for any estimator that turns two panels into predictions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from voxtrail_analytics.longitudinal.panel import Panel

FOLDS = 10


@dataclass(frozen=True)
class Guesses:
    """One task's answers: a row for each session, or for each of the panel's pairs."""

    chosen: np.ndarray
    probabilities: np.ndarray | None = None  # rows x classes
    points: np.ndarray | None = None  # rows x (estimate, low, high)
    abstained: np.ndarray | None = None
    prior: np.ndarray | None = None  # rows x classes: the training rates that it is calibrated to

    @property
    def evidence(self) -> np.ndarray | None:
        """The probabilities as if the classes were equally common, for ranking across folds.

        Holding out impaired people lowers the training prevalence, so raw probabilities pooled
        over folds give a model that knows nothing an AUC well under a half.
        """
        if self.probabilities is None or self.prior is None:
            return self.probabilities
        lift = self.probabilities / self.prior
        return lift / lift.sum(axis=1, keepdims=True)

    @classmethod
    def binary(cls, below: np.ndarray, prevalence: float, **more: Any) -> "Guesses":
        # The tolerance keeps rounding from deciding for a model that has learnt nothing.
        chosen = (below > prevalence + 1e-9).astype(int)
        prior = np.tile([1 - prevalence, prevalence], (len(below), 1))
        return cls(chosen, np.column_stack([1 - below, below]), prior=prior, **more)


@dataclass(frozen=True)
class Predictions:
    state: Guesses | None = None
    change: Guesses | None = None


# Learns from the first panel and answers for the second, whose labels are hidden.
Method = Callable[[Panel, Panel], Predictions]


def assign_folds(panel: Panel, count: int = FOLDS, seed: int = 0) -> np.ndarray:
    """Each person's fold. People are dealt out in order of their labels, so folds are alike."""
    random, people = np.random.default_rng(seed), len(panel.people)
    count = min(count, people)
    ranked = np.lexsort((random.random(people), panel.person_means(panel.below)))
    rounds = np.tile(np.arange(count), (-(-people // count), 1))
    folds = np.empty(people, int)
    folds[ranked] = random.permuted(rounds, axis=1).ravel()[:people]
    return folds


def splits(panel: Panel, folds: np.ndarray) -> Iterator[tuple[Panel, Panel]]:
    for fold in range(folds.max() + 1):
        held = folds[panel.code] == fold
        yield panel.take(~held), panel.take(held).blind()


def cross_validate(method: Method, panel: Panel, folds: np.ndarray) -> Predictions:
    return gather([method(train, test) for train, test in splits(panel, folds)], panel, folds)


def gather(parts: Sequence[Predictions], panel: Panel, folds: np.ndarray) -> Predictions:
    """Each fold's predictions, put back in the panel's order."""
    of_session = folds[panel.code]
    return Predictions(
        state=_gather([part.state for part in parts], of_session),
        change=_gather([part.change for part in parts], of_session[panel.pairs[0]]),
    )


def _gather(parts: Sequence[Guesses | None], fold_of_row: np.ndarray) -> Guesses | None:
    if None in parts:
        return None
    back = np.argsort(np.argsort(fold_of_row, kind="stable"))
    joined: dict[str, Any] = {}
    for field in fields(Guesses):
        arrays: list[Any] = [getattr(part, field.name) for part in parts]
        if all(array is not None for array in arrays):
            joined[field.name] = np.concatenate(arrays)[back]
    return Guesses(**joined)
