"""Which earlier sessions each session is measured against."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .change import Contrast, Outcome
from .reference import Reference
from .scales import COMPOSITE
from .session import ITEMS, Session, in_order

# Two sittings halve the luck in a baseline. More would absorb the start of a slow decline.
BASELINE_SITTINGS = 2


@dataclass(frozen=True)
class Step:
    session: Session
    baseline: tuple[Session, ...]
    contrast: Contrast


def walk(history: Iterable[Session], reference: Reference) -> Iterator[Step]:
    """Each session, oldest first, against the baseline as it stood on that day.

    An item's baseline is its first two scores under the same conditions. A session that showed
    reliable decline never joins, or the decline would become the person's normal.
    """
    members: dict[tuple[str, ...], list[Session]] = defaultdict(list)
    used: dict[tuple[str, ...], np.ndarray] = defaultdict(lambda: np.zeros((0, len(ITEMS)), bool))
    for session in in_order(history):
        key = session.conditions
        contrast = Contrast(members[key], session, reference, used[key])
        yield Step(session, tuple(members[key]), contrast)

        wanted = used[key].sum(axis=0) < BASELINE_SITTINGS
        offered = wanted & np.isfinite(session.scores)
        if offered.any() and contrast.on(COMPOSITE).outcome != Outcome.DECLINE:
            members[key].append(session)
            used[key] = np.vstack([used[key], offered])
