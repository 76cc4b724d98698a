"""The reliable change index, corrected for practice and form, on the items that are shared."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import combinations

import numpy as np
from pydantic import BaseModel

from .reference import Reference
from .scales import COMPOSITE, DOMAINS, Scale, present_in, weights
from .session import Session, SessionId, in_order, what_differs

Z_90 = 1.645  # nine in ten stable results lie within this many standard errors


class Outcome(StrEnum):
    DECLINE = "reliable_decline"
    NO_CHANGE = "no_reliable_change"
    IMPROVEMENT = "reliable_improvement"
    NOT_ASSESSABLE = "not_assessable"


class Change(BaseModel, frozen=True):
    """One scale against an earlier level, in standard deviations of stable people."""

    outcome: Outcome
    reason: str = ""  # why it is not assessable
    baseline: float | None = None
    expected: float | None = None  # the baseline, plus what practice and form add
    low: float | None = None  # the 90% band around `expected`
    high: float | None = None
    observed: float | None = None
    z: float | None = None
    by_item: dict[int, float] = {}  # the items compared, and the part of z that each gives


class Comparison(BaseModel, frozen=True):
    composite: Change
    domains: dict[str, Change]


class Pair(BaseModel, frozen=True):
    earlier: SessionId
    later: SessionId
    composite: Change


class Contrast:
    """A session set against earlier ones, from which the change on any scale can be read.

    `used` says which items of each earlier session count; by default, all that it has.
    """

    def __init__(
        self,
        earlier: Sequence[Session],
        later: Session,
        reference: Reference,
        used: np.ndarray | None = None,
    ) -> None:
        self._arrays = arrays = reference.arrays
        self._obstacle = what_differs(earlier[-1], later) if earlier else "This is the baseline"
        if self._obstacle:
            return
        before = np.array([session.scores for session in earlier])
        now = later.scores
        used = np.isfinite(before) if used is None else used
        self._shared = present_in(np.where(used.any(axis=0), now, np.nan))
        share = used / np.maximum(used.sum(axis=0), 1)
        advantages = np.array([arrays.advantage(s.exposure or 0, s.form) for s in earlier])
        self._baseline = (share * np.nan_to_num(before)).sum(axis=0) - arrays.means
        self._gain = arrays.advantage(later.exposure or 0, later.form) - (share * advantages).sum(0)
        self._observed = np.nan_to_num(now) - arrays.means
        # The later session's noise, and that of each earlier one by its share in the baseline.
        self._noise = arrays.noise * (1 + share.T @ share)

    def on(self, scale: Scale) -> Change:
        if self._obstacle:
            return Change(outcome=Outcome.NOT_ASSESSABLE, reason=self._obstacle)
        weight = weights(scale, self._shared, self._arrays)
        if weight is None:
            return Change(outcome=Outcome.NOT_ASSESSABLE, reason="Too few answers in common")
        error = float(np.sqrt(weight @ self._noise @ weight))
        baseline = float(weight @ self._baseline)
        expected = baseline + float(weight @ self._gain)
        parts = (weight * (self._observed - self._baseline - self._gain) / error).tolist()
        z = sum(parts)
        return Change(
            outcome=_outcome(z),
            baseline=baseline,
            expected=expected,
            low=expected - Z_90 * error,
            high=expected + Z_90 * error,
            observed=float(weight @ self._observed),
            z=z,
            by_item={item: parts[item - 1] for item in scale.items if weight[item - 1]},
        )

    def comparison(self) -> Comparison:
        return Comparison(
            composite=self.on(COMPOSITE),
            domains={domain.key: self.on(domain) for domain in DOMAINS},
        )


def _outcome(z: float) -> Outcome:
    if abs(z) <= Z_90:
        return Outcome.NO_CHANGE
    return Outcome.DECLINE if z < 0 else Outcome.IMPROVEMENT


def reliable_change(earlier: Session, later: Session, reference: Reference) -> Comparison:
    """Change between two sessions, forward in time. With no exposures, they are the first two."""
    first, second = in_order([earlier, later])
    return Contrast([first], second, reference).comparison()


def all_pairs(history: Iterable[Session], reference: Reference) -> list[Pair]:
    """The composite's change for every forward pair of one person's sessions."""
    return [
        Pair(earlier=a.id, later=b.id, composite=Contrast([a], b, reference).on(COMPOSITE))
        for a, b in combinations(in_order(history), 2)
    ]
