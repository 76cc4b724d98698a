from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from tests.support.histories import REFERENCE, course, sitting
from voxtrail_analytics.battery.definition import battery_text, default_battery, parse_battery
from voxtrail_analytics.longitudinal.reliable import (
    DOMAINS,
    Outcome,
    Reference,
    all_pairs,
    assess,
    composite_score,
    domain_scores,
    foreign_items,
    reliable_change,
)


def test_the_published_moca_example_is_reproduced():
    # 27 to 24, with a standard error of measurement of 1.5 and a practice gain of 0.4.
    reference = Reference(
        kind="borrowed",
        means=[24.8] * 18,
        stable=(np.eye(18) * (3.6**2 - 1.5**2)).tolist(),
        noise=(np.eye(18) * 1.5**2).tolist(),
        practice=[[0.4] * 18],
    )
    earlier = replace(sitting(1), measures={"item_16": 27})
    later = replace(sitting(2), measures={"item_16": 24})
    change = reliable_change(earlier, later, reference).domains["fluency"]
    assert change.z == approx(-1.60, abs=0.005)
    assert change.outcome == Outcome.NO_CHANGE
    assert (change.expected - change.baseline) * 3.6 == approx(0.4)
    assert (change.high - change.expected) * 3.6 == approx(1.645 * 1.5 * 2**0.5)


def test_domains_are_the_batterys():
    for domain in DOMAINS:
        theirs = [item.number for item in default_battery().items if item.domain == domain.key]
        assert list(domain.items) == theirs


def test_scores_are_in_standard_deviations_and_missing_is_not_zero():
    scores = domain_scores({"item_16": 21.4 - 5.24, "item_17": None, "item_12": 0}, REFERENCE)
    assert scores.pop("fluency") == approx(-1)
    assert set(scores.values()) == {None}  # naming too: one pass-or-fail item is no scale


def test_fluency_does_not_drown_the_composite():
    def moved(item, points):
        return composite_score(sitting(1, points={item: points}).measures, REFERENCE)

    assert moved(14, -3) < 2 * moved(16, -3) < 0


def test_the_composite_needs_two_of_its_domains():
    assert composite_score({"item_16": 20, "item_17": 15, "item_01": 4}, REFERENCE) is None
    assert composite_score({"item_16": 20, "item_14": float("nan"), "item_02": 5}, REFERENCE)


@pytest.mark.parametrize(
    ("errors", "outcome"),
    [(-1.7, Outcome.DECLINE), (-1.6, Outcome.NO_CHANGE), (1.7, Outcome.IMPROVEMENT)],
)
def test_outcomes_follow_the_band(errors, outcome):
    change = reliable_change(*course(0, errors), REFERENCE).composite
    assert (change.outcome, change.z) == (outcome, approx(errors))
    assert (change.low <= change.observed <= change.high) == (outcome == Outcome.NO_CHANGE)
    assert sum(change.by_item.values()) == approx(change.z)


def test_pairs_run_forward_whichever_is_given_first():
    first, second = course(0, -2)
    assert reliable_change(second, first, REFERENCE) == reliable_change(first, second, REFERENCE)


def test_failing_to_gain_from_practice_counts_against():
    first = sitting(1)
    again = replace(sitting(2), measures=first.measures)
    assert reliable_change(first, again, REFERENCE).composite.z < -0.2


def test_an_easy_form_is_not_an_improvement():
    easy = REFERENCE.model_dump() | {"forms": {"B": [3.0 * (n == 14) for n in range(1, 19)]}}
    sessions = sitting(1, form="A"), sitting(2, form="B", points={14: 3})
    assert reliable_change(*sessions, Reference(**easy)).composite.z == approx(0, abs=1e-9)


def test_dropping_a_strong_domain_is_not_a_decline():
    gift = {16: 15, 17: 12}
    change = reliable_change(sitting(1, points=gift), sitting(2, without=(16, 17)), REFERENCE)
    assert change.composite.z == approx(0, abs=1e-9)
    assert change.composite.by_item.keys() == {2, 3, 4, 5, 6, 7, 14, 15}
    assert change.domains["fluency"].outcome == Outcome.NOT_ASSESSABLE


@pytest.mark.parametrize("field", ["channel", "recogniser", "battery"])
def test_unlike_sessions_are_not_compared(field):
    change = reliable_change(sitting(1), sitting(2, -5, **{field: "other"}), REFERENCE).composite
    assert (change.outcome, change.z) == (Outcome.NOT_ASSESSABLE, None)
    assert field in change.reason


def test_all_pairs_count_practice_from_the_whole_history():
    pairs = {(p.earlier, p.later): p.composite.z for p in all_pairs(course(0, 0, -2), REFERENCE)}
    assert pairs == approx({(1, 2): 0, (1, 3): -2, (2, 3): -2}, abs=1e-9)


def test_z_is_standard_normal_for_stable_people_whatever_is_missing():
    random, arrays, found = np.random.default_rng(0), REFERENCE.arrays, []
    for noise in random.multivariate_normal(np.zeros(18), arrays.noise, (600, 3)):
        sessions = [
            sitting(visit, points=dict(enumerate(row, 1)), without=random.integers(2, 18, 4))
            for visit, row in enumerate(noise, 1)
        ]
        found.append(assess(sessions, REFERENCE)[-1].change.composite.z)
    z = np.array([each for each in found if each is not None])
    assert (z.mean(), z.std()) == approx((0, 1), abs=0.1)


def test_items_that_a_study_redefines_are_foreign():
    assert not foreign_items(default_battery(substitutes=True))
    shorter = parse_battery(battery_text().replace("time_limit = 60", "time_limit = 30", 1))
    assert foreign_items(shorter) == {16}
