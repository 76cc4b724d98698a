"""Small, seeded versions of `make bench NAME=change`."""

from dataclasses import replace

import pytest

from benchmarks.change import DECLINE, GAPS, STEP, alerted, clinics, crossed_26, leads
from benchmarks.cohorts import STABLE, declining, sized, switching
from voxtrail_analytics.longitudinal.reliable import COMPOSITE, DOMAINS
from voxtrail_analytics.simulation import simulate_cohort


@pytest.fixture(scope="module")
def three_errors():
    return sized(3, declining, people=60)


def test_stable_people_rarely_alert_though_half_cross_the_cutoff():
    people = simulate_cohort(300, 7, 1, STABLE)
    assert alerted(people) < 0.05
    assert crossed_26(people) > 0.4


def test_a_channel_switch_is_not_a_decline():
    scenario = switching(STABLE, sized(1, switching, people=40))
    assert alerted(simulate_cohort(150, 7, 1, scenario)) < 0.05


def test_decliners_are_caught_from_their_spoken_answers(three_errors):
    assert alerted(simulate_cohort(30, 7, 2, declining(STEP, three_errors)), spoken=True) >= 0.75


def test_decliners_who_stop_answering_are_caught(three_errors):
    people = simulate_cohort(80, 7, 3, replace(declining(STEP, three_errors), giving_up=0.9))
    assert alerted(people, kinds=DECLINE | GAPS) >= 0.75


def test_in_a_clinic_only_the_stable_group_may_define_normal(three_errors):
    clinic = replace(STEP, declining=0.6, decline=three_errors)
    assert clinics(clinic, 1)[1] >= 0.75
    assert clinics(clinic, 1, whole=True)[1] < 0.5


def test_the_one_impaired_domain_leads_the_explanation():
    shares = {domain: leads(domain, 3, 20, sizing=25)[1] for domain in DOMAINS}
    assert min(shares[domain] for domain in COMPOSITE.domains) >= 0.9
    # The short scales hide some falls under their ceiling. Chance is one in eight.
    assert min(shares.values()) > 0.5
