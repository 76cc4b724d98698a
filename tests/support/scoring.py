"""Short ways to score an answer. In a transcript, "|" starts a new turn."""

from datetime import datetime

from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.scoring import (
    Answer,
    Context,
    Ending,
    Turn,
    follow_up,
    score_answer,
)

BATTERY = default_battery()
# A Wednesday.
KNOWN = {
    "form": "A",
    "answered_at": datetime.fromisoformat("2027-03-03T15:00Z"),
    "timezone": "America/New_York",
}


def answer(item, said, part=None, ending=Ending.ANSWERED, replayed=False, at=None):
    return Answer(
        item, tuple(Turn(text.strip(), part, at) for text in said.split("|")), ending, replayed
    )


def score(item, said, part=None, ending=Ending.ANSWERED, **context):
    return score_answer(BATTERY, answer(item, said, part, ending), Context(**KNOWN | context))


def outcome(item, said, part=None, **context):
    """The points, or else the status."""
    result = score(item, said, part, **context)
    return result.value if result.status == "scored" else result.status


def asked(item, said, part=None):
    """The key of the follow-up, which is chosen without knowing the time."""
    more = follow_up(BATTERY, answer(item, said, part), Context(form="A"))
    return more and more.key


def reasons(result):
    return {word.text: word.reason for word in result.words}
