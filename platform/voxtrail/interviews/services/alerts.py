"""Raising alerts."""

from datetime import datetime
from typing import Any

from voxtrail.interviews.models import Alert, Session
from voxtrail.jobs.services import enqueue
from voxtrail.studies.models import Participant


def raise_alert(
    *,
    participant: Participant,
    kind: Alert.Kind,
    message: str,
    at: datetime,
    session: Session | None = None,
    **values: Any,
) -> Alert:
    """For what happens during an interview. Call it in the transaction that stores the turn."""
    alert = Alert.objects.create(
        participant=participant,
        session=session,
        kind=kind,
        message=message,
        values=values,
        raised_at=at,
    )
    enqueue("staff.notify", alert.pk)
    enqueue("results.update", participant.pk)
    return alert
