from datetime import date, timedelta

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from voxtrail_analytics.longitudinal.evaluation import count_labels
from voxtrail_analytics.longitudinal.labels import match_labels
from voxtrail_analytics.longitudinal.panel import Panel, Schema


def days(*offsets):
    return {number: date(2026, 1, 1) + timedelta(day) for number, day in enumerate(offsets)}


def test_a_label_goes_to_the_closest_session_within_the_window():
    assert match_labels(days(0, 30, 200, 300), days(20, 245, 346)) == {1: 0, 2: 1}


def test_a_label_halfway_goes_to_the_earlier_session():
    assert match_labels(days(20, 0), days(10)) == {1: 0}


@given(st.lists(st.integers(0, 300), max_size=8), st.lists(st.integers(0, 300), max_size=8))
def test_no_label_is_used_twice_and_none_is_wasted(sessions, labels):
    matched = match_labels(days(*sessions), days(*labels), window_days=30)
    assert len(set(matched.values())) == len(matched)
    for i, held in enumerate(sessions):
        for j, given_on in enumerate(labels):
            if abs(held - given_on) > 30:
                assert matched.get(i) != j
            else:
                assert i in matched or j in matched.values()


def test_each_person_counts_on_one_side_only():
    scores = {"mostly below": [20, 21, 28], "tied, last above": [20, 28], "unlabelled": [np.nan]}
    rows = [(who, time, total) for who in scores for time, total in enumerate(scores[who])]
    frame = pd.DataFrame(rows, columns=["person", "time", "score"])
    needed = count_labels(Panel.of(frame, Schema(features=("time",))))
    assert (needed.below, needed.above, needed.more_below, needed.met) == (1, 1, 9, False)
