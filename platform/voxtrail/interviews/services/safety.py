"""What a participant can say, inside an interview or out, that staff must hear of at once."""

from datetime import datetime

from django.db import transaction

from voxtrail.interviews.models import Alert, LinkCode, Session
from voxtrail.interviews.services.alerts import raise_alert
from voxtrail.studies import audit
from voxtrail.studies.models import Participant
from voxtrail_analytics.battery.interview import Distress

MESSAGES = {
    Distress.EMERGENCY: "Said something that may mean a medical emergency.",
    Distress.SELF_HARM: "Said something that may mean thoughts of self-harm.",
    Distress.SAFEGUARDING: "Said something that may mean abuse or fear of someone. "
    "Make contact discreetly.",
}


@transaction.atomic
def report_distress(
    *,
    participant: Participant,
    distress: Distress,
    words: str,
    at: datetime,
    session: Session | None = None,
    identified: bool = True,
) -> None:
    """Alert staff, once for one utterance however often it is reported."""
    if participant.alerts.filter(
        kind=Alert.Kind.DISTRESS, raised_at=at, values__said=words
    ).exists():
        return
    doubt = "" if identified else " It was said on their Echo, before the speaker was known."
    raise_alert(
        participant=participant,
        kind=Alert.Kind.DISTRESS,
        message=MESSAGES[distress] + doubt,
        at=at,
        session=session,
        distress=distress.value,
        said=words,
    )


@transaction.atomic
def withdraw(*, participant: Participant, at: datetime, session: Session | None = None) -> None:
    """A confirmed spoken withdrawal. It stops collection and reminders, and erases nothing."""
    if not Participant.objects.filter(pk=participant.pk, exit_reason="").update(
        exit_reason=Participant.Exit.WITHDREW, exited_on=participant.local_date(at)
    ):
        return
    LinkCode.objects.filter(participant=participant).delete()
    audit.record(None, "participant.withdrew", participant)
    raise_alert(
        participant=participant,
        kind=Alert.Kind.WITHDRAWAL,
        message="Asked by voice to leave the study, and confirmed it. Collection has stopped.",
        at=at,
        session=session,
    )
