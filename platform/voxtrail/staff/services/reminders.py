"""Reminding participants of a visit.

A reminder is recorded before it is sent, so a crash may lose one but never repeats one. One
that the mail server puts off is forgotten, and so goes in a later round.
"""

import logging
from datetime import timedelta
from enum import Enum, auto
from smtplib import SMTPRecipientsRefused, SMTPResponseException, SMTPSenderRefused
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.core.mail import get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from voxtrail.accounts import mail
from voxtrail.interviews.models import Alert, Session
from voxtrail.interviews.services.links import link_for_reminder
from voxtrail.staff.models import Reminder
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.invocation import INVOCATION
from voxtrail.studies.models import Participant, Study, Visit
from voxtrail.studies.roles import Permission

logger = logging.getLogger(__name__)

HOURS = range(9, 18)
LAST_CALL = timedelta(days=2)
# After either of these, the next contact should come from a person.
HOLDS = (Alert.Kind.WITHDRAWAL, Alert.Kind.DISTRESS)


class _Reply(Enum):
    TAKEN = auto()
    REFUSED = auto()
    PUT_OFF = auto()  # surely not sent, for a reason that may pass


def send_due() -> None:
    """One reminder from the due date, and one as the window is about to close."""
    if not mail.is_delivered():
        return
    now, day = timezone.now(), timedelta(days=1)
    near = _awaited().filter(
        participant__study__send_reminders=True,
        due_on__lte=now.date() + day,
        closes_on__gte=now.date() - day,
    )
    for visit in near.prefetch_related("reminders"):
        participant = visit.participant
        local = now.astimezone(ZoneInfo(participant.timezone or "UTC"))
        today = local.date()
        if local.hour not in HOURS or not visit.due_on <= today <= visit.closes_on:
            continue
        closing = today > visit.due_on and today >= visit.closes_on - LAST_CALL
        since = max(visit.closes_on - LAST_CALL, visit.due_on + day) if closing else visit.due_on
        if recipients(participant) and all(sent.on < since for sent in visit.reminders.all()):
            _send(None, visit, Reminder.Kind.CLOSING if closing else Reminder.Kind.DUE)


def send_now(*, by: Actor, visit: Visit) -> None:
    participant = visit.participant
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    if not can_mail(participant.study):
        raise ValidationError("Reminders need a mail server, and a study that is not simulated.")
    if not recipients(participant):
        raise ValidationError(f"{participant} has no address to which reminders may go.")
    if not visit.opens_on <= participant.today() <= visit.closes_on:
        raise ValidationError("This visit's window is not open. Reschedule it first.")
    if not _awaited().filter(pk=visit.pk).exists():
        raise ValidationError(f"{participant} is not expected to take this visit at present.")
    if visit.reminders.filter(on=participant.today()).exists():
        raise ValidationError(f"{participant} has been reminded today already.")
    try:
        sent = _send(by, visit, Reminder.Kind.MANUAL)
    except OSError:
        raise ValidationError("The mail server did not take the reminder.") from None
    if not sent:
        raise ValidationError("The reminder was not delivered. Check the address, or try later.")


def can_mail(study: Study) -> bool:
    return mail.is_delivered() and not study.simulated


def recipients(participant: Participant) -> dict[str, bool]:
    """Each address to remind, and whether it is the study partner's."""
    identity, remind = participant.identity, Participant.Remind
    found = {}
    if participant.remind in (remind.PARTNER, remind.BOTH) and identity.partner_email:
        found[identity.partner_email.lower()] = True
    if participant.remind in (remind.PARTICIPANT, remind.BOTH) and identity.email:
        found[identity.email.lower()] = False
    return found


def _awaited() -> QuerySet[Visit]:
    held = Session.objects.counted().filter(visit=OuterRef("pk"))
    holds = Alert.objects.filter(
        participant=OuterRef("participant"), kind__in=HOLDS, status__in=Alert.LIVE
    )
    return Visit.objects.select_related("participant__identity", "participant__study").filter(
        ~Exists(held),
        ~Exists(holds),
        participant__exit_reason="",
        participant__consent__transcripts=True,
        participant__study__simulated=False,
    )


def _send(by: Actor | None, visit: Visit, kind: Reminder.Kind) -> bool:
    participant = visit.participant
    # Connecting comes first, so that a server which is down uses up no reminder.
    with get_connection() as server:
        with transaction.atomic():
            # They may have left, or been erased, while earlier reminders were going out.
            if not _awaited().filter(pk=visit.pk).exists():
                return False
            reminder, new = Reminder.objects.get_or_create(
                visit=visit, on=participant.today(), defaults={"kind": kind}
            )
        if not new:
            return False
        replies = {_mail(server, visit, *each) for each in recipients(participant).items()}
    sent, row = _Reply.TAKEN in replies, Reminder.objects.filter(pk=reminder.pk)
    if not sent and _Reply.PUT_OFF in replies:
        row.delete()
        return False
    with transaction.atomic():
        row.update(sent=sent)
        action = "reminder.sent" if sent else "reminder.refused"
        audit.record(by, action, participant, visit=visit.number)
    return sent


def _mail(server: BaseEmailBackend, visit: Visit, address: str, partner: bool) -> _Reply:
    participant = visit.participant
    try:
        mail.send(
            "staff/mail/reminder.txt",
            [address],
            connection=server,
            visit=visit,
            partner=partner,
            link=link_for_reminder(visit),
            linked=participant.devices.exists(),
            invocation=INVOCATION,
            identity=participant.identity,
            study=participant.study,
        )
    except SMTPRecipientsRefused as error:
        ((code, _),) = error.recipients.values()
        passing = code < 500
    except SMTPResponseException as error:
        code = error.smtp_code
        # Our own address is no fault of this reminder's.
        passing = code < 500 or isinstance(error, SMTPSenderRefused)
    else:
        return _Reply.TAKEN
    logger.warning("The mail server answered %s for participant %s", code, participant.pk)
    return _Reply.PUT_OFF if passing else _Reply.REFUSED
