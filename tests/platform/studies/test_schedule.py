from itertools import pairwise

import pytest
from django.core.exceptions import ValidationError
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import factories
from tests.support.staff import days_ago, enrolled, held
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Participant
from voxtrail.studies.services import schedule
from voxtrail.studies.services.schedule import reschedule_visit
from voxtrail.studies.services.studies import update_study


def due(participant):
    """Days from today."""
    return [(visit.due_on - days_ago(0)).days for visit in participant.visits.all()]


def move(participant, number, days, **options):
    visit = participant.visits.get(number=number)
    reschedule_visit(by=OPERATOR, visit=visit, due_on=days_ago(-days), **options)
    return participant.visits.get(number=number)


def test_a_moved_visit_remembers_where_it_was_first_planned(study):
    person = enrolled(study, ago=30)
    move(person, 1, 5)
    visit = move(person, 1, 10)
    assert (visit.moved_from, visit.closes_on) == (days_ago(30), days_ago(-24))
    assert due(person)[:2] == [10, 61]
    assert move(person, 1, -30).moved_from is None


def test_a_visit_passes_the_next_only_if_the_later_ones_move(study):
    person = enrolled(study)
    with pytest.raises(ValidationError, match="Visit 2 opens"):
        move(person, 1, 80)
    move(person, 1, 80, move_later=True)
    assert due(person)[:3] == [80, 171, 262]


def test_a_visit_that_was_held_does_not_move(study):
    person = enrolled(study)
    held(person)
    with pytest.raises(ValidationError, match="has been held"):
        move(person, 1, 5)


def test_a_new_interval_moves_only_what_is_to_come(study):
    person = enrolled(study, ago=100)
    move(person, 5, 270)
    update_study(by=OPERATOR, study=study, interval_days=60)
    assert due(person) == [-100, -9, 51, 111, 270, 330, 390]


def test_extending_a_study_adds_no_visit_in_the_past(study):
    person = enrolled(study, ago=1000)
    update_study(by=OPERATOR, study=study, visit_count=9)
    assert due(person)[6:] == [-454, 0, 91]
    assert person.visits.last().form == person.visits.get(number=2).form


def test_shortening_a_study_keeps_what_has_happened(study):
    person = enrolled(study, ago=182)
    held(person, 3)
    update_study(by=OPERATOR, study=study, visit_count=1)
    assert due(person) == [-182, -91, 0]


def test_a_refused_setting_changes_nothing(study):
    with pytest.raises(ValidationError, match="overlap"):
        update_study(by=OPERATOR, study=study, name="New", window_days=46)
    assert study.window_days == 14
    study.refresh_from_db()
    assert study.name != "New"


moves = st.tuples(st.integers(1, 3), st.integers(-200, 300), st.booleans())
changes = st.fixed_dictionaries(
    {},
    optional={
        "interval_days": st.integers(1, 200),
        "window_days": st.integers(0, 45),
        "visit_count": st.integers(3, 9),
    },
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(moves | changes, max_size=6))
def test_whatever_is_changed_windows_stay_in_order_and_apart(participant, steps):
    with transaction.atomic():
        for step in steps:
            person = Participant.objects.get(pk=participant.pk)
            try:
                if isinstance(step, dict):
                    update_study(by=OPERATOR, study=person.study, **step)
                else:
                    move(person, *step[:2], move_later=step[2])
            except ValidationError:
                continue
        visits = list(participant.visits.all())
        transaction.set_rollback(True)
    assert all(visit.opens_on <= visit.due_on <= visit.closes_on for visit in visits)
    assert all(first.closes_on < second.opens_on for first, second in pairwise(visits))


def test_a_worker_replans_most_of_a_large_study(study, monkeypatch):
    monkeypatch.setattr(schedule, "REPLANNED_AT_ONCE", 1)
    first, second = enrolled(study, ago=30), enrolled(study, ago=30)
    update_study(by=OPERATOR, study=study, interval_days=120, visit_count=9)
    assert due(first) != due(second)
    factories.run_jobs()
    assert due(first) == due(second) == [120 * n - 30 for n in range(9)]
