"""Checking and nudging the installation."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from voxtrail.accounts import mail
from voxtrail.jobs import status
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor


def send_test_mail(*, by: Actor) -> None:
    gate.require_administrator(by)
    try:
        mail.send("staff/mail/test.txt", [gate.require_person(by).email])
    except OSError as error:
        raise ValidationError(f"The mail server did not take it: {error}") from error


@transaction.atomic
def retry_jobs(*, by: Actor, kind: str | None = None) -> None:
    """Those that were set aside, and those that are waiting for their next try."""
    gate.require_administrator(by)
    jobs = status.failing().filter(kind=kind) if kind else status.failing()
    count = jobs.update(failed=False, attempts=0, due_at=timezone.now())
    audit.record(by, "jobs.retried", None, count=count)
