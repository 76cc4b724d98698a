"""Any words get a score in range, which the credits of the words add up to."""

import json
from dataclasses import asdict
from itertools import cycle

from fuzz.inputs import examples, text_of
from tests.support.scoring import BATTERY, KNOWN
from voxtrail_analytics.battery.scoring import (
    Answer,
    Context,
    Ending,
    Score,
    Status,
    Turn,
    follow_up,
    score_answer,
)
from voxtrail_analytics.battery.scoring.answers import MAX_CHARACTERS

ITEMS = {
    "test_memory.py": (2, 3, 14, 15),
    "test_language.py": (8, 9, 10, 11, 12, 13, 18),
    "test_fluency.py": (16, 17),
    "test_talk.py": range(1, 19),
}


def seeds() -> list[bytes]:
    return [
        bytes([item - 1, 0]) + said
        for name, items in ITEMS.items()
        for said, item in zip(examples(f"analytics/battery/scoring/{name}"), cycle(items))
    ]


def check(data: bytes) -> None:
    """A byte for the item, one for the part and the ending, then the words."""
    item, manner = data[:2].ljust(2, b"\0")
    ending = list(Ending)[manner // 4 % len(Ending)]
    check_answer(item % 18 + 1, text_of(data[2:], MAX_CHARACTERS - 1), manner % 4 or None, ending)


def check_answer(
    item: int, said: str, part: int | None = None, ending: Ending = Ending.ANSWERED
) -> None:
    answer = Answer(item, tuple(Turn(text, part) for text in said.split("|")), ending)
    check_score(score_answer(BATTERY, answer, Context(**KNOWN)))
    follow_up(BATTERY, answer, Context(**KNOWN))


def check_score(score: Score) -> None:
    assert (score.value is not None) == (score.status in (Status.SCORED, Status.DONT_KNOW))
    assert all(word.reason for word in score.words)
    if score.value is not None:
        assert score.value >= 0
        assert score.maximum is None or score.value <= score.maximum
        assert sum(word.credit for word in score.words) == score.value
    json.dumps(asdict(score), allow_nan=False)
