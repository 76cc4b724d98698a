"""Telling staff of an alert that cannot wait until they next sign in."""

from django.urls import reverse

from voxtrail.accounts import mail
from voxtrail.accounts.models import User
from voxtrail.interviews.models import Alert
from voxtrail.staff.models import Notice
from voxtrail.studies import audit
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Role

URGENT = (Alert.Kind.DISTRESS, Alert.Kind.SUDDEN_DROP)
MAILED = (*URGENT, Alert.Kind.WITHDRAWAL)


def notify(alert_id: int) -> None:
    """The mail names no participant and no kind of alert.

    It is recorded after it is sent: a crash in between may repeat it, but can never lose it.
    """
    waiting = Alert.objects.filter(pk=alert_id, kind__in=MAILED, notice=None)
    alert = waiting.select_related("participant__study").first()
    if alert is None:
        return
    study = alert.participant.study
    if to := responders(study):
        path = reverse("staff:worklist", args=[study.code], query={"list": "urgent"})
        mail.send("staff/mail/alert.txt", to, study=study, urgent=alert.kind in URGENT, path=path)
        Notice.objects.get_or_create(alert=alert)
        if mail.is_delivered():
            audit.record(None, "alert.mailed", alert.participant, to=to)


def responders(study: Study) -> list[str]:
    """The named responder or, for want of one, the nearest staff."""
    if study.responder_email:
        return [study.responder_email]
    for roles in ([Role.CLINICIAN, Role.COORDINATOR], [Role.MANAGER]):
        staff = User.objects.filter(
            is_active=True, memberships__study=study, memberships__role__in=roles
        )
        if addresses := sorted(set(staff.values_list("email", flat=True))):
            return addresses
    return []
