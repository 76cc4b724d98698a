from datetime import datetime

import pytest

from benchmarks import scoring as accuracy
from tests.support import needs
from tests.support.scoring import asked, outcome, reasons, score
from voxtrail_analytics.battery.scoring import parse_date


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("wednesday march third twenty twenty seven", 4),
        ("It's Wednesday, March 3rd, 2027.", 4),
        ("the 3rd of march two thousand and twenty-seven", 3),
        ("three three", 2),
        ("3/3/27", 3),
        ("March 3rd 2,027", 3),
        ("2027-03-03", 3),
        ("march 32027", 3),
        ("332027", 3),
        ("oh three oh three twenty seven", 3),
        ("March 3rd, '27", 3),
        ("march third 20 27", 3),
        ("march fourth twenty twenty seven", 2),
        ("march third nineteen twenty seven", 2),
        ("march twenty seven", 1),
        ("march twenty twenty seven", 2),
        ("twenty twenty seven", 1),
        ("tuesday no wednesday march third", 3),
        ("wednesday sorry thursday march third", 2),
        ("march fourth no third twenty twenty seven", 3),
        ("march third 2026 I mean 27", 3),
        ("march fourth 2027 no the third", 3),
        ("march third or fourth twenty twenty seven", 2),
        ("march third or fourth | the third", 2),
        ("march third or fourth | third or fourth", 1),
        ("it's not wednesday", 0),
        ("it's wednesday not thursday", 1),
        ("it may be march", 1),
        ("wait a second um march", 1),
        ("march third | twenty seven | wednesday", 4),
        ("wednesday | three | three | twenty seven", 4),
        ("wednesday | i don't know | three | 2027", 3),
        ("wednesday | pardon | three", 2),
        ("today", "unparseable"),
        ("what is today's date um I don't know", "dont_know"),
    ],
)
def test_date(said, expected):
    assert outcome(1, said) == expected


def test_the_year_is_split_off_first():
    assert parse_date("twenty first twenty twenty-seven") == {"day": 21, "year": 2027}


def test_a_day_is_whole_across_turns():
    on_21st = datetime.fromisoformat("2027-03-21T15:00Z")
    assert outcome(1, "march twenty | first", answered_at=on_21st) == 2


def test_two_readings_are_asked_about_and_reviewed_only_if_they_score_differently():
    on_20th = datetime.fromisoformat("2027-03-20T15:00Z")
    assert asked(1, "march twenty twenty seven") == "day"
    result = score(1, "march twenty twenty seven", answered_at=on_20th)
    assert (result.status, result.value, result.suggested) == ("needs_review", None, 2)
    assert outcome(1, "march twenty twenty seven | the twentieth", answered_at=on_20th) == 3


def test_numeric_order_follows_the_locale():
    assert parse_date("three four", "en-US") == {"month": 3, "day": 4}
    assert parse_date("three four", "en-GB") == {"month": 4, "day": 3}
    assert parse_date("25/3/2027", "en-US") == {"month": 3, "day": 25, "year": 2027}


def test_each_part_not_volunteered_is_asked_for_once():
    turns = ["i don't know", "march", "", "not sure", "friday"]
    keys = [asked(1, "|".join(turns[:count])) for count in range(1, 6)]
    assert keys == ["month", "day", "year", "weekday", None]


def test_the_truth_is_the_participants_own_day():
    evening = datetime.fromisoformat("2027-03-04T02:00Z")
    assert outcome(1, "wednesday march third", answered_at=evening) == 3
    assert outcome(1, "thursday march fourth", answered_at=evening) == 1


@pytest.mark.parametrize(
    ("at", "context", "flag"),
    [
        ("2027-03-04T05:30Z", {}, "near_midnight"),
        ("2027-03-04T07:00Z", {"device_timezone": "America/Los_Angeles"}, "zones_disagree"),
    ],
)
def test_either_date_is_accepted_but_not_a_mixture(at, context, flag):
    context = context | {"answered_at": datetime.fromisoformat(at)}
    assert outcome(1, "wednesday march third", **context) == 3
    assert outcome(1, "thursday march fourth", **context) == 3
    assert outcome(1, "thursday march third", **context) == 2
    assert flag in score(1, "march third", **context).flags


@pytest.mark.parametrize(
    "unknown", [{"timezone": None}, {"timezone": "Mars/Olympus"}, {"answered_at": None}]
)
def test_without_the_time_or_zone_the_item_is_missing(unknown):
    result = score(1, "march third", **unknown)
    assert (result.status, result.value) == ("invalid", None)


def test_a_near_miss_earns_nothing_but_is_measured():
    result = score(1, "march fourth", has_screen=True)
    assert result.measures["days_off"] == 1
    assert reasons(result) == {"march": "the right month", "fourth": "not the right day"}
    assert "screen_device" in result.flags


def test_days_across_a_year_in_their_usual_forms():
    assert accuracy.misread_days(every=4)[0] == []


def test_real_peoples_dates():
    needs.dataset("speech-an4")
    wrong, total = accuracy.misread_an4_dates()
    assert len(wrong) <= 0.05 * total
