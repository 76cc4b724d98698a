"""Scores answers as an examiner would, with a reason for every word. See docs/battery.md."""

from voxtrail_analytics.battery.scoring.types import (
    SCORER_VERSION,
    Answer,
    Context,
    Ending,
    Flag,
    FollowUp,
    Score,
    SessionScore,
    Status,
    Turn,
    WordCredit,
)

__all__ = [
    "SCORER_VERSION",
    "Answer",
    "Context",
    "Ending",
    "Flag",
    "FollowUp",
    "Score",
    "SessionScore",
    "Status",
    "Turn",
    "WordCredit",
]
