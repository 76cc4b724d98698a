"""Scores answers as an examiner would, with a reason for every word. See docs/battery.md."""

from voxtrail_analytics.battery.scoring.answers import follow_up, score_answer
from voxtrail_analytics.battery.scoring.numbers import spoken_digits
from voxtrail_analytics.battery.scoring.orientation import parse_date
from voxtrail_analytics.battery.scoring.repetition import said_back
from voxtrail_analytics.battery.scoring.session import score_session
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
    "follow_up",
    "parse_date",
    "said_back",
    "score_answer",
    "score_session",
    "spoken_digits",
]
