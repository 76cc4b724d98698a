from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.utils import timezone

from tests.support import factories
from tests.support.staff import NO_MAIL_SERVER, held, mail_server_down
from voxtrail.interviews.services.alerts import raise_alert
from voxtrail.staff.models import Reminder
from voxtrail.staff.services import notices, reminders
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.roles import Role
from voxtrail.studies.services.participants import record_consent, record_exit, update_participant
from voxtrail.studies.services.schedule import reschedule_visit
from voxtrail.studies.services.studies import update_study

DUE = date(2026, 3, 10)
NOON = datetime(2026, 3, 10, 16, tzinfo=UTC)  # in New York
IDENTITY = {
    "given_name": "<b>Zed</b> O'Hara",
    "email": "zed@example.org",
    "partner_name": "=1+1",
    "partner_email": "partner@example.org",
}


@pytest.fixture
def clock():
    with time_machine.travel(NOON, tick=False) as clock:
        yield clock


@pytest.fixture
def person(study, clock):
    return factories.participant(study, enrolled_on=DUE, identity=IDENTITY)


def days_with_mail(clock, mailoutbox, days):
    found = []
    for _ in range(days):
        for _ in range(2):
            mailoutbox.clear()
            reminders.send_due()
            found += [(timezone.now().date() - DUE).days] * len(mailoutbox)
        clock.shift(timedelta(days=1))
    return found


def test_a_visit_gets_one_reminder_when_due_and_one_before_it_closes(person, clock, mailoutbox):
    clock.shift(timedelta(days=-2))
    assert days_with_mail(clock, mailoutbox, 20) == [0, 12]


@pytest.mark.parametrize(
    ("zone", "first_utc_hour"),
    [("America/Los_Angeles", "10 16"), ("Europe/London", "10 09"), ("Pacific/Auckland", "09 20")],
)
def test_reminders_wait_for_nine_in_the_participant_s_morning(
    person, clock, mailoutbox, zone, first_utc_hour
):
    update_participant(by=OPERATOR, participant=person, timezone=zone)
    clock.move_to(datetime(2026, 3, 9, 12, tzinfo=UTC))
    for _ in range(48):
        reminders.send_due()
        if mailoutbox:
            break
        clock.shift(timedelta(hours=1))
    assert f"{timezone.now():%d %H}" == first_utc_hour


def test_only_a_new_date_brings_a_new_reminder(person, study, clock, mailoutbox):
    assert days_with_mail(clock, mailoutbox, 1) == [0]
    update_study(by=OPERATOR, study=study, window_days=20, interval_days=100)
    reschedule_visit(by=OPERATOR, visit=person.visits.first(), due_on=DUE)
    assert days_with_mail(clock, mailoutbox, 1) == []
    reschedule_visit(by=OPERATOR, visit=person.visits.first(), due_on=DUE + timedelta(days=4))
    assert days_with_mail(clock, mailoutbox, 4) == [4]


@pytest.mark.parametrize(
    "stop",
    [
        held,
        lambda p: record_exit(by=OPERATOR, participant=p, reason="died", on=DUE),
        lambda p: record_consent(by=OPERATOR, participant=p, version="2", signed_on=DUE),
        lambda p: update_participant(by=OPERATOR, participant=p, remind="nobody"),
        lambda p: update_study(by=OPERATOR, study=p.study, send_reminders=False),
        lambda p: raise_alert(participant=p, kind="distress", message="x", at=NOON),
    ],
    ids=["held", "exit", "consent", "opted out", "study", "distress"],
)
def test_what_stops_reminders(person, mailoutbox, stop):
    stop(person)
    reminders.send_due()
    assert mailoutbox == []


def test_each_gets_their_own_mail_and_names_stay_text(person, mailoutbox):
    update_participant(by=OPERATOR, participant=person, remind="both")
    reminders.send_now(by=OPERATOR, visit=person.visits.first())
    reminders.send_due()
    with pytest.raises(ValidationError, match="today already"):
        reminders.send_now(by=OPERATOR, visit=person.visits.first())
    assert {(*mail.to, mail.body.splitlines()[0]) for mail in mailoutbox} == {
        ("zed@example.org", "Hello <b>Zed</b> O'Hara,"),
        ("partner@example.org", "Hello =1+1,"),
    }
    assert [mail.message().get_content_type() for mail in mailoutbox] == ["text/plain"] * 2


def test_no_reminder_is_used_up_while_mail_cannot_go(person, settings):
    settings.EMAIL_BACKEND = NO_MAIL_SERVER
    reminders.send_due()
    with mail_server_down(settings), pytest.raises(ConnectionRefusedError):
        reminders.send_due()
    assert not Reminder.objects.exists()


def test_an_urgent_alert_mails_the_responder_once_and_says_nothing(person, study, mailoutbox):
    update_study(by=OPERATOR, study=study, responder_email="nurse@example.org")
    alert = raise_alert(participant=person, kind="distress", message="Fell", at=NOON, said="hip")
    factories.run_jobs()
    notices.notify(alert.pk)
    (mail,) = mailoutbox
    assert mail.to == ["nurse@example.org"]
    assert mail.subject.startswith("Urgent")
    for private in (person.code, "Zed", "Fell", "hip", "istress"):
        assert private not in mail.subject + mail.body


def test_with_no_responder_the_clinical_staff_are_told(person, study, mailoutbox):
    clinician = factories.member(study, Role.CLINICIAN, Role.COORDINATOR)
    factories.member(study, Role.ASSESSOR, Role.MANAGER)
    raise_alert(participant=person, kind="distress", message="x", at=NOON)
    factories.run_jobs()
    assert [mail.to for mail in mailoutbox] == [[clinician.email]]
