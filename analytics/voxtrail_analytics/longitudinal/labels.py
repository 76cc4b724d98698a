"""Which label belongs to which session, and how many more a study needs."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import date
from typing import TypeVar

from pydantic import BaseModel

WINDOW_DAYS = 45  # half of the quarter between visits
PEOPLE_A_CLASS = 10

SessionId = TypeVar("SessionId", bound=Hashable)
LabelId = TypeVar("LabelId", bound=Hashable)


def match_labels(
    sessions: Mapping[SessionId, date],
    labels: Mapping[LabelId, date],
    window_days: int = WINDOW_DAYS,
) -> dict[SessionId, LabelId]:
    """One person's labels and sessions paired off, closest first and the earlier on a tie.

    A label serves one session only: counted twice, it would pose as a pair with no change.
    """
    candidates = [
        ((distance, held, given), session, label)
        for session, held in sessions.items()
        for label, given in labels.items()
        if (distance := abs(given.toordinal() - held.toordinal())) <= window_days
    ]
    matched: dict[SessionId, LabelId] = {}
    for _, session, label in sorted(candidates, key=lambda candidate: candidate[0]):
        if session not in matched and label not in matched.values():
            matched[session] = label
    return matched


def mostly_below(labels: Sequence[bool]) -> bool | None:
    """The side that a person counts on: that of most of their labels, or of the last on a tie."""
    if not labels:
        return None
    lead = 2 * sum(labels) - len(labels)
    return lead > 0 if lead else labels[-1]


class LabelsNeeded(BaseModel, frozen=True):
    """People on each side of the cutoff, and how many more the activation test asks for."""

    below: int
    above: int

    @property
    def more_below(self) -> int:
        return max(0, PEOPLE_A_CLASS - self.below)

    @property
    def more_above(self) -> int:
        return max(0, PEOPLE_A_CLASS - self.above)

    @property
    def met(self) -> bool:
        return not (self.more_below or self.more_above)
