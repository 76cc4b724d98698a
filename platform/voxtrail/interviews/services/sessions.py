"""Starting, resuming and closing sessions, on any channel that holds an interview."""

from datetime import datetime, timedelta
from enum import StrEnum

from django.db import transaction
from django.db.models import QuerySet

from voxtrail.interviews.models import Session
from voxtrail.interviews.services.curation import reserve_is_free
from voxtrail.interviews.services.turns import take_turn
from voxtrail.studies.models import Channel, Participant, Visit
from voxtrail_analytics.battery.definition import RESERVE
from voxtrail_analytics.battery.interview import Event, Mode, State

RESUMABLE_FOR = timedelta(hours=2)
PRACTICE_RESUMABLE_FOR = timedelta(minutes=10)

MODES: dict[str, Mode] = {
    Channel.ALEXA: Mode.LIVE,
    Channel.ALEXA_RECORDED: Mode.PAIRED,
    Channel.BROWSER: Mode.RECORDED,
}


class Why(StrEnum):
    NOT_TAKING_PART = "not_taking_part"
    NO_VISIT = "no_visit"
    CHANNEL_NOT_USED = "channel_not_used"
    NO_AUDIO_CONSENT = "no_audio_consent"
    OTHER_CHANNEL = "other_channel"  # it was begun there, and a session has one channel


class NotOpen(Exception):
    def __init__(self, why: Why) -> None:
        super().__init__(why)
        self.why = why


@transaction.atomic
def open_session(
    *,
    participant: Participant,
    channel: str,
    at: datetime,
    practice: bool = False,
    visit: Visit | None = None,
    device_timezone: str = "",
    locale: str | None = None,
    screen: bool = False,
) -> Session:
    """The session under way, or else a new one for the visit that is open; or NotOpen.

    The caller has made sure of who is there, and next passes `Event.opened` to `take_turn`. A
    recorder pairs by opening the session as `alexa-recorded` before the first item is asked.
    `visit` confines the call to one visit, as a personal link does.
    """
    participant = Participant.objects.select_for_update().get(pk=participant.pk)
    if not participant.takes_part:
        raise NotOpen(Why.NOT_TAKING_PART)
    close_abandoned(at=at, participant=participant)

    # Locked, or saving it below would undo a turn that a repeated request has just stored.
    own = _under_way().select_for_update().filter(participant=participant, practice=practice)
    session = own.first()
    if session is None:
        session = _new_session(participant, at, practice=practice)
    if visit and not practice and session.visit != visit:
        raise NotOpen(Why.NO_VISIT)

    state = State.model_validate(session.state)
    if channel == Channel.ALEXA and session.channel == Channel.ALEXA_RECORDED:
        channel = session.channel
    if channel != session.channel:
        if state.begun and not practice:
            raise NotOpen(Why.OTHER_CHANNEL)
        _require_channel(participant, channel, practice=practice)
        session.channel, state.mode = channel, MODES[channel]
    if not state.begun:
        session.started_at = at

    state.slow = participant.pace == Participant.Pace.SLOW
    if locale:
        state.locale = locale
        state.note("locale", locale)
    if screen:
        state.note("screen", True)
    session.device_timezone = session.device_timezone or device_timezone
    session.state, session.conditions = state.model_dump(mode="json"), state.conditions
    session.save()
    return session


def open_visit(participant: Participant, at: datetime) -> Visit | None:
    """The visit whose window holds this moment, unless it already has its session."""
    today = participant.local_date(at)
    return _to_do(participant).filter(opens_on__lte=today, closes_on__gte=today).first()


def next_visit(participant: Participant, at: datetime) -> Visit | None:
    later = _to_do(participant).filter(opens_on__gt=participant.local_date(at))
    return later.order_by("opens_on").first()


def close_abandoned(*, at: datetime, participant: Participant | None = None) -> None:
    """End the sessions that nobody came back to. What was said in them is kept and scored."""
    sessions = _under_way().filter(participant=participant) if participant else _under_way()
    for pk in sessions.filter(started_at__lt=at - PRACTICE_RESUMABLE_FOR).values_list(
        "pk", flat=True
    ):
        with transaction.atomic():
            # Read under the lock: the participant may be coming back at this very moment.
            for session in _under_way().select_for_update().filter(pk=pk):
                last = State.model_validate(session.state).last_at or session.started_at
                patience = PRACTICE_RESUMABLE_FOR if session.practice else RESUMABLE_FOR
                if at - max(last, session.started_at) > patience:
                    event = Event.abandoned(last)
                    take_turn(session_id=session.pk, request_id="abandoned", event=event)


def _under_way() -> QuerySet[Session]:
    return Session.objects.filter(
        status=Session.Status.OPEN,
        voided_at__isnull=True,
        channel__in=MODES,
        state__has_key="stage",
    )


def _to_do(participant: Participant) -> QuerySet[Visit]:
    done = participant.sessions.filter(practice=False, voided_at__isnull=True, visit__isnull=False)
    return participant.visits.exclude(pk__in=done.values("visit"))


def _new_session(participant: Participant, at: datetime, *, practice: bool) -> Session:
    study = participant.study
    visit = None if practice else open_visit(participant, at)
    if not practice and visit is None:
        raise NotOpen(Why.NO_VISIT)
    form = _form(visit) if visit else ""
    state = State(
        form=form or None,
        practice=practice,
        emergency_number=study.emergency_number,
        crisis_line=study.crisis_line,
    )
    return Session(
        participant=participant,
        visit=visit,
        practice=practice,
        battery_id=study.battery_id,
        form=form,
        timezone=participant.timezone,
        state=state.model_dump(mode="json"),
    )


def _form(visit: Visit) -> str:
    """A word list is spent once heard, so a second attempt at a visit gets the reserve."""
    spent = visit.sessions.filter(form=visit.form, state__list_heard=True).exists()
    return RESERVE if spent and reserve_is_free(visit.participant) else visit.form


def _require_channel(participant: Participant, channel: str, *, practice: bool) -> None:
    if practice:  # no sound is kept, and nothing is compared
        return
    if channel not in participant.study.channels:
        raise NotOpen(Why.CHANNEL_NOT_USED)
    if channel != Channel.ALEXA and not participant.allows("audio"):
        raise NotOpen(Why.NO_AUDIO_CONSENT)
