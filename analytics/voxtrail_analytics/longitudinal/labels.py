"""Which label belongs to which session, and how many more a study needs."""

from collections.abc import Hashable, Mapping
from datetime import date
from typing import TypeVar

import numpy as np
import pandas as pd

from voxtrail_analytics.longitudinal.panel import Panel, Record, Schema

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


class LabelsNeeded(Record):
    """People on each side of the cutoff, and how many more the activation test asks for."""

    below: int
    above: int
    more_below: int
    more_above: int
    met: bool

    @classmethod
    def of(cls, panel: Panel) -> "LabelsNeeded":
        """A person counts once: on the side of most of their labels, or of the last on a tie."""
        labels = pd.Series(panel.below).groupby(panel.code)
        side = labels.mean().where(labels.mean() != 0.5, labels.last())
        below, above = int(np.sum(side > 0.5)), int(np.sum(side < 0.5))
        return cls(
            below=below,
            above=above,
            more_below=max(0, PEOPLE_A_CLASS - below),
            more_above=max(0, PEOPLE_A_CLASS - above),
            met=min(below, above) >= PEOPLE_A_CLASS,
        )


def labels_needed(frame: pd.DataFrame, cutoff: float = 26) -> LabelsNeeded:
    """Needs only the frame's person, time and labels. An empty frame will do."""
    frame = frame if len(frame) else pd.DataFrame(columns=["person", "time"])
    return LabelsNeeded.of(Panel.of(frame, Schema(features=("time",), cutoff=cutoff)))
