"""What the change statistics need to know of a session."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from operator import attrgetter

import numpy as np

from voxtrail_analytics.battery.definition import Battery, default_battery

ITEMS = tuple(range(1, 19))

Measures = Mapping[str, float | None]
SessionId = int | str


@dataclass(frozen=True)
class Session:
    id: SessionId
    at: datetime
    measures: Measures  # `item_01` to `item_18`; absent, None and NaN all mean missing
    channel: str = ""
    recogniser: str = ""
    battery: str = ""  # its name and version
    form: str | None = None
    finished: bool = True
    # Items to leave out without raising an alert: awaiting review, replayed, invalid or foreign.
    excused: frozenset[int] = frozenset()
    # Earlier sittings of the battery. Left out, they are counted from the history.
    exposure: int | None = None

    @property
    def conditions(self) -> tuple[str, str, str]:
        """Sessions are comparable only if these are equal."""
        return (self.channel, self.recogniser, self.battery)

    @cached_property
    def scores(self) -> np.ndarray:
        scores = item_scores(self.measures)
        scores[[item - 1 for item in self.excused if item in ITEMS]] = np.nan
        return scores


def foreign_items(battery: Battery) -> frozenset[int]:
    """Items that a study's own battery drops or redefines, so that the reference cannot apply."""
    shape = attrgetter("number", "kind", "maximum", "time_limit")
    theirs = set(map(shape, battery.items))
    return frozenset(item.number for item in default_battery().items if shape(item) not in theirs)


def item_scores(measures: Measures) -> np.ndarray:
    """The items' scores in order, NaN where missing."""
    return np.array([measures.get(f"item_{item:02}") for item in ITEMS], dtype=float)


def in_order(history: Iterable[Session]) -> list[Session]:
    """One person's sessions, oldest first, each with its exposure."""
    return [
        replace(session, exposure=index) if session.exposure is None else session
        for index, session in enumerate(sorted(history, key=lambda session: session.at))
    ]


def what_differs(earlier: Session, later: Session) -> str:
    """The first condition that differs, in words; empty if the sessions are comparable."""
    names = ("channel", "recogniser", "battery")
    for name, was, now in zip(names, earlier.conditions, later.conditions, strict=True):
        if was != now:
            return f"The {name} changed from {was or 'none'} to {now or 'none'}"
    return ""
