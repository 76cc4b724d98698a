"""Who viewed, heard, changed or exported what."""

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
    participant = subject if isinstance(subject, Participant) else None
    if isinstance(by, User) and by.scope:
        detail["token"] = by.scope.name
    AuditEvent.objects.create(
        actor=by.email if isinstance(by, User) else "command line" if by else "system",
        action=action,
        study_id=participant.study_id if participant else subject and subject.pk,
        participant_id=participant.pk if participant else None,
        detail=detail,
    )
