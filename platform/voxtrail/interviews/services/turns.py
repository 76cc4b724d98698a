"""Stores turns. Every channel comes through here, and answers only after the commit."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from voxtrail.interviews.models import Answer, Session, Turn
from voxtrail.interviews.services import safety
from voxtrail.interviews.services.linking import Device
from voxtrail.jobs.services import enqueue
from voxtrail.studies.models import BatteryVersion, Participant
from voxtrail_analytics.battery.interview import (
    Alarm,
    Answered,
    Closed,
    Event,
    Outcome,
    Reply,
    Stage,
    State,
    Step,
    step,
)
from voxtrail_analytics.errors import InputError

MAX_CHARACTERS = 5000  # over five minutes of speech

Taken = tuple[str, Event, Step]  # a request's id, what it brought, and what followed


def take_turn(
    *, session_id: int, request_id: str, event: Event, device: Device | None = None
) -> Reply:
    """Store one event and what follows from it. The same `request_id` gets the same reply.

    The caller has made sure of who is there. With a `device`, the session must belong to someone
    who is linked to it. Otherwise, or if it has been erased, Session.DoesNotExist is raised.
    """
    if len(event.text) > MAX_CHARACTERS:
        raise InputError(f"A turn may hold at most {MAX_CHARACTERS} characters.")
    event = replace(event, text=event.text.replace("\0", " "))  # PostgreSQL cannot store it
    try:
        with transaction.atomic():
            found = _going_on(session_id, device, closing=event.kind == "abandoned").all()
            if not found:
                session = _reachable(device).get(pk=session_id)
                return _stored(session_id, request_id) or _too_late(session, event)
            session = Session(pk=session_id, **found[0])
            state = State.model_validate(session.state)
            result = step(BatteryVersion.load(session.battery_id), state, event)
            _store(session, state, [(request_id, event, result)])
            return result.reply
    except IntegrityError:
        # Retries are rare, so they are found by the table's constraint and not by a query each.
        if reply := _stored(session_id, request_id):
            return reply
        raise


@transaction.atomic
def conduct(*, session: Session, at: datetime, respond: Callable[[Step], Event | None]) -> None:
    """Hold an interview with a simulated participant, until it ends or `respond` gives None.

    It stores what `take_turn` would, in one transaction.
    """
    session = Session(pk=session.pk, **_going_on(session.pk, None, closing=False).get())
    battery, first = BatteryVersion.load(session.battery_id), session.turns.count()
    start = state = State.model_validate(session.state)
    taken: list[Taken] = []
    event: Event | None = Event.opened(at)
    while event:
        result = step(battery, state, event)
        taken.append((f"conducted {first + len(taken)}", event, result))
        state = result.state
        event = None if state.outcome else respond(result)
    _store(session, start, taken)


@lru_cache(maxsize=1024)
def _going_on(session_id: int, device: Device | None, *, closing: bool) -> QuerySet[Session, Any]:
    """Locks the session if it may take a turn. Building this query costs more than running it,
    so it is kept for the next turn. Run only copies of it, which hold no stale rows."""
    sessions = _reachable(device).filter(pk=session_id, status=Session.Status.OPEN, voided_at=None)
    if not closing:  # Participant.takes_part
        sessions = sessions.filter(
            participant__exit_reason="", participant__consent__transcripts=True
        )
    return sessions.select_for_update(of=["self"]).values(
        "participant_id", "battery_id", "practice", "state"
    )


def _reachable(device: Device | None) -> QuerySet[Session]:
    if device is None:
        return Session.objects.all()
    return Session.objects.filter(
        participant__devices__account=device.account,
        participant__devices__device=device.device,
        **device.reach,
    )


def _stored(session_id: int, request_id: str) -> Reply | None:
    turn = Turn.objects.filter(session=session_id, request_id=request_id).first()
    return Reply.model_validate(turn.reply) if turn else None


def _too_late(session: Session, event: Event) -> Reply:
    """Nothing more is collected, but a call for help is still heard."""
    over = State.model_validate(session.state | {"stage": Stage.OVER})
    result = step(BatteryVersion.load(session.battery_id), over, event)
    _report(session, event, result)
    return result.reply


def _store(session: Session, before: State, taken: list[Taken]) -> None:
    turns, answers = [], []
    for request_id, event, (_, reply, effects) in taken:
        turn = Turn(
            session_id=session.pk,
            request_id=request_id,
            at=event.at,
            text=event.text,
            reply=reply.model_dump(mode="json", exclude_defaults=True),
        )
        turns.append(turn)
        # A practice numbers its items afresh, and none of it may pass for an answer.
        for effect in () if session.practice else effects:
            if isinstance(effect, Answered):
                turn.item, turn.part = effect.item, effect.part
            elif isinstance(effect, Closed):
                answers.append(Answer(session_id=session.pk, ended_at=event.at, **vars(effect)))
    Turn.objects.bulk_create(turns)
    # A recording of one of its parts may have made the answer's row already.
    Answer.objects.bulk_create(
        answers,
        update_conflicts=True,
        unique_fields=["session", "item"],
        update_fields=["ending", "replayed", "asked_at", "ended_at"],
    )
    for _, event, result in taken:
        _report(session, event, result)

    _, event, (state, _, _) = taken[-1]
    changes: dict[str, Any] = {"state": state.model_dump(mode="json")}
    if state.conditions != before.conditions:
        changes["conditions"] = state.conditions
    if state.outcome:
        changes |= _closing(state, event.at)
    Session.objects.filter(pk=session.pk).update(**changes)

    _learn_about(session.participant_id, before, state)
    if state.outcome is Outcome.WITHDREW:
        safety.withdraw(participant=session.participant, at=event.at, session=session)
    elif state.outcome and not session.practice:
        enqueue("results.update", session.participant_id)


def _report(session: Session, event: Event, result: Step) -> None:
    for effect in result.effects:
        if isinstance(effect, Alarm):
            safety.report_distress(
                participant=session.participant,
                distress=effect.distress,
                words=event.text,
                at=event.at,
                session=session,
            )


def _closing(state: State, at: datetime) -> dict[str, Any]:
    if state.outcome is Outcome.COMPLETE:
        return {"status": Session.Status.COMPLETE, "finished_at": at}
    changes: dict[str, Any] = {"status": Session.Status.UNFINISHED, "finished_at": at}
    if not (state.practice or state.list_heard or state.item > 2):
        # Nothing was spent, so the visit stays open for another day, with the same form.
        declined = state.outcome is Outcome.DECLINED
        reason = "Did not wish to go ahead." if declined else "Ended before it had properly begun."
        changes |= {"voided_at": at, "void_reason": reason}
    return changes


def _learn_about(participant_id: int, before: State, state: State) -> None:
    """Keep the person's pace and hearing for their next session."""

    def change(only_if: dict[str, str], **fields: str) -> None:
        Participant.objects.filter(pk=participant_id, **only_if).update(**fields)

    if state.slow != before.slow:
        change({}, pace=Participant.Pace.SLOW if state.slow else Participant.Pace.MEASURED)
    aids, check = (state.conditions.get(key) for key in ("hearing_aids", "hearing_check"))
    if check == before.conditions.get("hearing_check"):
        return
    if aids not in (None, "none"):
        change({}, hearing=Participant.Hearing.AIDED)
    elif aids == "none" and check == "passed":
        # What staff have recorded outranks two words said back.
        change({"hearing": Participant.Hearing.UNKNOWN}, hearing=Participant.Hearing.NORMAL)
