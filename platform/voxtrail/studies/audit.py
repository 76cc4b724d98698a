"""Who viewed, heard, changed or exported what."""

from collections.abc import Iterable
from typing import Any

from voxtrail.accounts.models import User
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import AuditEvent, Participant, Study


def record(
    by: Actor | None, action: str, subject: Study | Participant | None, **detail: Any
) -> None:
    """Write an audit row, in the caller's transaction. `by` is None for a participant or a job.

    Actions are named `noun.verb`, as in `label.entered`. Erasure clears a participant's `detail`.
    """
    _event(by, action, subject, detail).save()


def record_each(
    by: Actor | None, action: str, participants: Iterable[Participant], **detail: Any
) -> None:
    """The same row for each of many participants, in a few queries."""
    AuditEvent.objects.bulk_create(_event(by, action, each, detail) for each in participants)


def _event(
    by: Actor | None, action: str, subject: Study | Participant | None, detail: dict[str, Any]
) -> AuditEvent:
    participant = subject if isinstance(subject, Participant) else None
    if isinstance(by, User) and by.scope:
        detail["token"] = by.scope.name
    return AuditEvent(
        actor=by.email if isinstance(by, User) else "command line" if by else "system",
        action=action,
        study_id=participant.study_id if participant else getattr(subject, "pk", None),
        participant_id=participant.pk if participant else None,
        detail=detail,
    )
