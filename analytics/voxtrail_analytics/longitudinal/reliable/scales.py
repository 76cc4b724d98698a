"""Domains and composites: weighted sums of items, in standard deviations of stable people."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .reference import Arrays, Reference
from .session import ITEMS, Measures, item_scores


@dataclass(frozen=True)
class Domain:
    """Items whose points add up. One of `core` must be present: a pass-or-fail item is no scale."""

    key: str
    title: str
    items: tuple[int, ...]
    core: tuple[int, ...]

    def raw_weights(self, present: frozenset[int], arrays: Arrays) -> np.ndarray | None:
        if present.isdisjoint(self.core):
            return None
        return np.array([item in present and item in self.items for item in ITEMS], dtype=float)


@dataclass(frozen=True)
class Composite:
    """Domains added after standardising, or fluency's many points would drown the others."""

    key: str
    title: str
    domains: tuple[Domain, ...]
    shares: tuple[float, ...]
    fewest: int = 2

    @property
    def items(self) -> tuple[int, ...]:
        return tuple(sorted(item for domain in self.domains for item in domain.items))

    def raw_weights(self, present: frozenset[int], arrays: Arrays) -> np.ndarray | None:
        parts = [
            share * part
            for domain, share in zip(self.domains, self.shares, strict=True)
            if (part := weights(domain, present, arrays)) is not None
        ]
        return np.sum(parts, axis=0) if len(parts) >= self.fewest else None


Scale = Domain | Composite

ORIENTATION = Domain("orientation", "Orientation", (1,), core=(1,))
LEARNING = Domain("memory", "Learning", (2, 3), core=(2, 3))
ATTENTION = Domain("attention", "Attention", (4, 5, 6, 7), core=(5, 6, 7))
REPETITION = Domain("repetition", "Repetition", (8, 9), core=(9,))
ABSTRACTION = Domain("abstraction", "Abstraction", (10, 11), core=(11,))
NAMING = Domain("naming", "Naming", (12, 13), core=(13,))
RECALL = Domain("delayed_recall", "Delayed recall", (14, 15), core=(14,))
FLUENCY = Domain("fluency", "Fluency", (16, 17), core=(16, 17))

DOMAINS = (ORIENTATION, LEARNING, ATTENTION, REPETITION, ABSTRACTION, NAMING, RECALL, FLUENCY)
COMPOSITE = Composite("composite", "Composite", (LEARNING, ATTENTION, RECALL, FLUENCY), (1,) * 4)


@lru_cache(maxsize=4096)
def weights(scale: Scale, present: frozenset[int], arrays: Arrays) -> np.ndarray | None:
    """What a point on each present item is worth on a scale; None if too few are present."""
    raw = scale.raw_weights(present, arrays)
    return None if raw is None else raw / np.sqrt(raw @ arrays.total @ raw)


def present_in(scores: np.ndarray) -> frozenset[int]:
    return frozenset((np.flatnonzero(np.isfinite(scores)) + 1).tolist())


def scale_score(scale: Scale, scores: np.ndarray, arrays: Arrays) -> float | None:
    weight = weights(scale, present_in(scores), arrays)
    return None if weight is None else float(np.nansum(weight * (scores - arrays.means)))


def domain_scores(measures: Measures, reference: Reference) -> dict[str, float | None]:
    """Each domain in standard deviations from the reference's mean. Higher is better."""
    scores = item_scores(measures)
    return {domain.key: scale_score(domain, scores, reference.arrays) for domain in DOMAINS}


def composite_score(measures: Measures, reference: Reference) -> float | None:
    return scale_score(COMPOSITE, item_scores(measures), reference.arrays)
