from datetime import UTC, date, datetime

import time_machine
from django.utils import timezone

from tests.support import factories
from tests.support.staff import days_ago, enrolled, held
from voxtrail.interviews.services.alerts import raise_alert
from voxtrail.interviews.services.linking import Device, issue_link_code, link_device
from voxtrail.interviews.services.sessions import open_session
from voxtrail.staff.adherence import Adherence, adherence
from voxtrail.staff.worklist import worklists
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.labels import enter_label
from voxtrail.studies.services.participants import record_exit
from voxtrail.studies.services.studies import add_cohort, update_study


def listed(study):
    return {
        each.key: [getattr(row, "participant", row).code for row in each.rows]
        for each in worklists(study)
    }


def test_everyone_is_on_the_lists_where_they_belong(db):
    study, now = factories.study(visit_count=2), timezone.now()
    enrolled(factories.study(), ago=20)
    ago = {"early": -15, "due": -14, "late": 1, "closed": 20, "next": 80, "left": 20}
    ago |= {"broke": 2, "labelled": 10, "unlabelled": 10, "done": 91}
    people = {
        code: enrolled(study, ago=max(days, 0), code=code, first_due=days_ago(days))
        for code, days in ago.items()
    }
    for code, person in people.items():
        if code != "early":
            spoken = issue_link_code(by=OPERATOR, participant=person).code
            link_device(device=Device.named(code, code, real=True), code=spoken, at=now)
    enrolled(study, ago=3, code="unsigned", consent=None)
    record_exit(by=OPERATOR, participant=people["left"], reason="withdrew", on=days_ago(19))
    open_session(participant=people["broke"], channel="alexa", at=now)
    for code, number, label_ago in [("labelled", 1, 55), ("unlabelled", 1, 56), ("done", 2, 0)]:
        held(people[code], number)
        enter_label(
            by=OPERATOR, participant=people[code], assessed_on=days_ago(label_ago), moca_raw=9
        )
    raise_alert(participant=people["left"], kind="distress", message="x", at=now)
    raise_alert(participant=people["done"], kind="poor_audio", message="x", at=now)

    assert listed(study) == {
        "urgent": ["left"],
        "overdue": ["closed", "late"],
        "due": ["next", "due"],
        "interrupted": ["broke"],
        "consent": ["unsigned"],
        "unlinked": ["early"],
        "audio": ["done"],
        "label": ["unlabelled"],
        "finished": ["done"],
    }


def test_a_new_consent_form_lists_those_who_signed_the_old(study, participant):
    update_study(by=OPERATOR, study=study, consent_version="2")
    assert listed(study)["consent"] == [participant.code]


@time_machine.travel(datetime(2026, 3, 10, 20, tzinfo=UTC))
def test_a_visit_is_overdue_by_the_participant_s_own_calendar(study):
    for code, zone in [("nz", "Pacific/Auckland"), ("us", "America/Denver"), ("unknown", "")]:
        factories.participant(study, code=code, timezone=zone, enrolled_on=date(2026, 3, 10))
    assert (listed(study)["overdue"], listed(study)["due"]) == (["nz"], ["us", "unknown"])


def test_visits_after_an_exit_do_not_count_against_adherence(study):
    cohort = add_cohort(by=OPERATOR, study=study, name="North")
    stayed, died = enrolled(study, ago=273, cohort=cohort), enrolled(study, ago=273)
    for person, number in [(stayed, 1), (stayed, 3), (died, 1)]:
        held(person, number)
    record_exit(by=OPERATOR, participant=died, reason="died", on=days_ago(100))
    figures = adherence(study)
    assert figures["cohorts"] == [
        Adherence("No cohort", held=1, missed=1),
        Adherence("North", held=2, missed=1),
    ]
    assert [line.percent for line in figures["visits"]] == [100, 0, 100]
    assert figures["all"][0].percent == 60
