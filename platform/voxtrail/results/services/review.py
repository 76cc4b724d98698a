"""A clinician's work on alerts."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from voxtrail.accounts.models import User
from voxtrail.interviews.models import Alert, Comment
from voxtrail.results.locks import lock
from voxtrail.results.summary import summarise
from voxtrail.studies import audit, gate
from voxtrail.studies.models import Participant
from voxtrail.studies.roles import Permission

# About running the study rather than about cognition, so a coordinator may deal with them too.
PRACTICAL = {Alert.Kind.DISTRESS, Alert.Kind.WITHDRAWAL, Alert.Kind.POOR_AUDIO}


def may_review(alert: Alert, held: set[Permission]) -> bool:
    practical = alert.kind in PRACTICAL and Permission.MANAGE_PARTICIPANTS in held
    return practical or Permission.REVIEW in held


@transaction.atomic
def acknowledge(*, by: User, alert: Alert) -> None:
    _take(by, alert)
    if alert.status == Alert.Status.OPEN:
        alert.status = Alert.Status.ACKNOWLEDGED
        alert.save(update_fields=["status"])
        audit.record(by, "alert.acknowledged", alert.participant, alert=alert.pk)


@transaction.atomic
def comment(*, by: User, alert: Alert, text: str) -> Comment:
    _take(by, alert)
    remark = Comment(alert=alert, author=by, text=text.strip())
    remark.full_clean()
    remark.save()
    audit.record(by, "alert.commented", alert.participant, alert=alert.pk)
    return remark


@transaction.atomic
def close(*, by: User, alert: Alert, text: str = "") -> None:
    """Sign an alert off. Its message and values stay as they are now, whatever is recomputed."""
    _take(by, alert)
    if alert.status == Alert.Status.CLOSED:
        raise ValidationError("This alert has already been closed.")
    if text.strip():
        comment(by=by, alert=alert, text=text)
    alert.status, alert.closed_by, alert.closed_at = Alert.Status.CLOSED, by, timezone.now()
    alert.save(update_fields=["status", "closed_by", "closed_at"])
    audit.record(by, "alert.closed", alert.participant, alert=alert.pk)
    summarise(alert.participant)


def _take(by: User, alert: Alert) -> None:
    study_id = alert.participant.study_id
    if not may_review(alert, gate.permissions(by, study_id)):
        gate.require(by, Permission.REVIEW, study_id)
    lock(Participant, alert.participant_id)
    alert.refresh_from_db()
