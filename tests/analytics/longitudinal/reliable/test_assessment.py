from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.histories import REFERENCE, course, sitting
from voxtrail_analytics.longitudinal.reliable import Assessment, Standing, assess


def alerts(history):
    return [(a.session, alert.kind) for a in assess(history, REFERENCE) for alert in a.alerts]


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ((0, 0, -2, 0, -2, 0), []),
        ((0, 0, -2, -2, -2, -2), [(4, "confirmed_decline")]),
        ((0, -2, -2), [(3, "confirmed_decline")]),
        ((0, -3.1), [(2, "sudden_drop")]),
        ((0, -4, -4, -4), [(2, "sudden_drop"), (3, "confirmed_decline")]),
        ((0, -2, -4, -4), [(3, "sudden_drop")]),
        ((0, -2, -2, -3.1), [(3, "confirmed_decline"), (4, "sudden_drop")]),
        ((0, -4, -4, -6), [(2, "sudden_drop"), (3, "confirmed_decline"), (4, "further_decline")]),
        ((0, -2, -2, 0, -2, -2), [(3, "confirmed_decline"), (6, "confirmed_decline")]),
        ((0, 4, 4), []),
    ],
)
def test_decline_alerts(errors, expected):
    assert alerts(course(*errors)) == expected


def test_standing_and_summary_follow_the_evidence():
    found = assess(course(0, 0, -2, -2, 0, -4, 3), REFERENCE)
    assert [each.standing for each in found] == [
        *("baseline", "stable", "unconfirmed", "declined", "stable", "dropped", "improved")
    ]
    assert "needs a second visit" in found[2].summary
    assert "Borrowed" in found[0].source


def test_a_second_sitting_in_the_same_week_confirms_nothing():
    history = course(0, -2, -2)
    history[2] = replace(history[2], at=history[1].at + timedelta(days=3))
    assert alerts(history) == []


def test_an_unusable_session_neither_confirms_nor_clears_a_decline():
    empty = sitting(3, without=range(1, 19), finished=False)
    history = [*course(0, -2), empty, sitting(4, -2)]
    assert alerts(history) == [(3, "unfinished"), (4, "confirmed_decline")]
    assert "last session that could be compared was lower" in assess(history, REFERENCE)[2].summary


def test_the_baseline_is_two_sessions_and_never_a_declined_one():
    assert [a.baseline for a in assess(course(0, 1, 0, 0), REFERENCE)] == [(), (1,), (1, 2), (1, 2)]
    assert assess(course(0, -2, 0, 0), REFERENCE)[-1].baseline == (1, 3)


def test_two_baseline_sessions_narrow_the_band():
    _, one, two = (a.change.composite for a in assess(course(0, 0, 0), REFERENCE))
    assert (two.high - two.low) / (one.high - one.low) == pytest.approx((1.5 / 2) ** 0.5)


def test_an_item_missed_at_first_gets_its_baseline_later():
    history = [sitting(1, without=(16, 17)), sitting(2, without=(16, 17)), sitting(3)]
    last = assess([*history, sitting(4, points={16: -15, 17: -10})], REFERENCE)[-1]
    assert last.leading == "fluency"
    assert last.change.domains["fluency"].z < -3


def test_a_first_session_that_barely_began_is_no_baseline():
    history = [sitting(1, without=range(2, 19), finished=False), sitting(2)]
    assert [a.standing for a in assess(history, REFERENCE)] == [Standing.UNKNOWN, Standing.BASELINE]


def test_a_new_gap_alerts_once_and_names_its_items():
    history = [sitting(1), sitting(2, without=(14, 16, 17)), sitting(3, without=(14, 16, 17))]
    _, second, third = assess(history, REFERENCE)
    (alert,) = second.alerts
    assert alert.message == "Newly unanswered: delayed recall and fluency."
    assert alert.items == (14, 16, 17)
    assert not third.alerts
    assert "leaves out delayed recall and fluency" in third.summary


def test_excused_items_are_left_out_and_raise_nothing():
    history = [sitting(1), sitting(2, points={14: -20}, excused=frozenset({14}))]
    last = assess(history, REFERENCE)[-1]
    assert (last.alerts, last.domains["delayed_recall"], last.standing) == ((), None, "stable")


def test_a_fall_seen_twice_leads_one_a_little_larger_seen_once():
    now = sitting(4, points={14: -4, 16: -13})
    assert assess([*course(0, 0, 0), now], REFERENCE)[-1].leading == "fluency"
    again = [*course(0, 0), sitting(3, points={14: -6}), now]
    assert assess(again, REFERENCE)[-1].leading == "delayed_recall"


def test_a_sharp_fall_outside_the_composite_is_still_mentioned():
    last = assess([sitting(1), sitting(2, points={1: -3})], REFERENCE)[-1]
    assert (last.standing, last.leading) == (Standing.STABLE, "orientation")
    assert last.summary.endswith("But orientation fell sharply.")


@pytest.mark.parametrize("field", ["channel", "recogniser", "battery"])
def test_a_switch_starts_a_new_baseline_and_asks_for_review(field):
    history = [*course(0, 0), *(sitting(visit, -5, **{field: "new"}) for visit in (3, 4, 5))]
    assert alerts(history) == [(3, "switch")]
    assert [a.baseline for a in assess(history, REFERENCE)[2:]] == [(), (3,), (3, 4)]


def test_switching_back_resumes_the_earlier_baseline():
    history = [*course(0, 0), sitting(3, -4, channel="browser"), sitting(4, -4)]
    assert alerts(history) == [(3, "switch"), (4, "sudden_drop"), (4, "switch")]


visits = st.lists(
    st.tuples(
        st.floats(-6, 3),
        st.sets(st.integers(1, 18)),
        st.sampled_from(["alexa", "alexa", "browser"]),
        st.booleans(),
    ),
    max_size=6,
)


@settings(max_examples=40)
@given(visits, st.integers(0, 6))
def test_a_later_session_never_changes_an_earlier_assessment(visits, cut):
    history = [
        sitting(number, errors, without=without, channel=channel, finished=finished)
        for number, (errors, without, channel, finished) in enumerate(visits, 1)
    ]
    whole = assess(reversed(history), REFERENCE)
    assert assess(history[:cut], REFERENCE) == whole[:cut]
    assert [Assessment.model_validate_json(each.model_dump_json()) for each in whole] == whole
