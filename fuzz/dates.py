"""Spoken dates."""

from fuzz.answers import check_answer
from fuzz.inputs import examples, text_of
from voxtrail_analytics.battery.scoring import parse_date
from voxtrail_analytics.battery.scoring.answers import MAX_CHARACTERS

POSSIBLE = {"month": range(1, 13), "day": range(1, 32), "year": range(10_000), "weekday": range(7)}


def seeds() -> list[bytes]:
    return examples("analytics/battery/scoring/test_dates.py")


def check(data: bytes) -> None:
    said = text_of(data, MAX_CHARACTERS - 1)
    for name, value in parse_date(said, "en-GB").items():
        assert value in POSSIBLE[name], (name, value)
    check_answer(1, said)
