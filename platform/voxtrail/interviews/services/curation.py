"""Putting right a session that should not count, or that was somebody else's."""

from datetime import date

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from voxtrail.interviews.models import Alert, Recording, Session
from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Participant, Visit
from voxtrail.studies.roles import Permission
from voxtrail.studies.services.schedule import reschedule_visit
from voxtrail_analytics.battery.definition import RESERVE


@transaction.atomic
def void_session(*, by: Actor, session: Session, reason: str) -> None:
    """It leaves the history and frees its visit. What was said is kept."""
    _begin(by, session, reason)
    if session.voided_at:
        return
    session.voided_at, session.void_reason = timezone.now(), reason
    if session.status == Session.Status.OPEN:
        session.status, session.finished_at = Session.Status.UNFINISHED, session.voided_at
    session.save(update_fields=["voided_at", "void_reason", "status", "finished_at"])
    _finish(by, "session.voided", session.participant, session, reason)


@transaction.atomic
def restore_session(*, by: Actor, session: Session, reason: str) -> None:
    _begin(by, session, reason)
    if not session.voided_at:
        return
    if session.visit and _standing(session.visit):
        raise ValidationError(f"{session.visit} has another session now. Void that one first.")
    session.voided_at, session.void_reason = None, ""
    session.save(update_fields=["voided_at", "void_reason"])
    _finish(by, "session.restored", session.participant, session, reason)


@transaction.atomic
def reassign_session(*, by: Actor, session: Session, to: Participant, reason: str) -> None:
    """Give a session to whoever really spoke. It fills their visit of that date, if it is free."""
    _begin(by, session, reason)
    former = session.participant
    if to.study_id != former.study_id or to == former:
        raise ValidationError({"to": "Name another participant of this study."})
    if session.finished_at is None:
        raise ValidationError("This session is still open. Void it, or wait until it is over.")
    if not to.allows("transcripts"):
        raise ValidationError({"to": "They have not consented to their answers being kept."})
    sound = Recording.objects.filter(answer__session=session).exclude(file="")
    if not to.allows("audio") and sound.exists():
        raise ValidationError({"to": "This session has audio, to which they have not consented."})

    day = to.local_date(session.started_at)
    visit = to.visits.filter(opens_on__lte=day, closes_on__gte=day).first()
    if session.visit_id and visit and not session.voided_at and _standing(visit):
        raise ValidationError({"to": f"Their {visit} already has a session. Void that one first."})
    session.participant = to
    session.visit = None if session.practice or not visit or _standing(visit) else visit
    session.save(update_fields=["participant", "visit"])
    # Other alerts compare a session with its owner's history, and are worked out afresh.
    session.alerts.filter(kind=Alert.Kind.DISTRESS).update(participant=to)
    _finish(by, "session.reassigned_away", former, session, reason)
    _finish(by, "session.reassigned_here", to, session, reason)


@transaction.atomic
def redo_visit(
    *, by: Actor, visit: Visit, due_on: date, reason: str, move_later: bool = False
) -> None:
    """Void a visit's session and hold it again in the reserve form, whose words are new."""
    participant = visit.participant
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    if not reserve_is_free(participant):
        raise ValidationError(
            "There is no unheard reserve form for this participant. "
            "To repeat the visit anyway, void its session and reschedule it."
        )
    if session := _standing(visit):
        void_session(by=by, session=session, reason=reason)
    reschedule_visit(by=by, visit=visit, due_on=due_on, move_later=move_later, reason=reason)
    visit.form = RESERVE
    visit.save(update_fields=["form"])
    audit.record(by, "visit.redone", participant, visit=visit.number, reason=reason)


def reserve_is_free(participant: Participant) -> bool:
    return (
        RESERVE in BatteryVersion.load(participant.study.battery_id).forms
        and not participant.sessions.filter(form=RESERVE, practice=False).exists()
        and not participant.visits.filter(form=RESERVE).exists()
    )


def _standing(visit: Visit) -> Session | None:
    return visit.sessions.filter(practice=False, voided_at=None).first()


def _begin(by: Actor, session: Session, reason: str) -> None:
    gate.require(by, Permission.MANAGE_PARTICIPANTS, session.participant.study_id)
    if not 0 < len(reason.strip()) <= 500:
        raise ValidationError({"reason": "Give a reason, in at most 500 characters."})
    # A turn may be arriving.
    session.refresh_from_db(from_queryset=Session.objects.select_for_update())


def _finish(by: Actor, action: str, person: Participant, session: Session, reason: str) -> None:
    audit.record(by, action, person, session=session.pk, reason=reason)
    enqueue("results.update", person.pk)
