"""The endpoints of the page that asks and listens."""

from contextlib import suppress
from typing import Any, Literal
from uuid import UUID

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from pydantic import BaseModel, Field

from voxtrail.interviews.models import PersonalLink, Session, Turn
from voxtrail.interviews.services import presses
from voxtrail.interviews.services.links import channels_for
from voxtrail.interviews.services.presses import MovedOn
from voxtrail.interviews.services.sessions import NotOpen, Why, open_session
from voxtrail.jobs.services import enqueue
from voxtrail.studies.models import BatteryVersion, Channel, Participant
from voxtrail.studies.models.participant import time_zones
from voxtrail_analytics.battery.definition import Kind, Replay
from voxtrail_analytics.battery.interview import Command, Event, Reply, Then
from voxtrail_analytics.errors import InputError
from voxtrail_skills.browser import prompts, script
from voxtrail_skills.browser.handlers import script_of
from voxtrail_skills.browser.views.door import behind_link, body

Button = Literal["yes", "no", "done", "skip", "repeat", "slower", "pause", "withdraw"]


class Opening(BaseModel):
    id: UUID
    practice: bool = False
    timezone: str = Field("", max_length=64)


class Press(BaseModel):
    id: UUID
    after: int = Field(ge=0, lt=2**63)  # the turn whose reply it answers
    button: Button | None  # None: the page was closed before any was pressed
    sounds: list[UUID] = Field([], max_length=20)


@behind_link(Channel.BROWSER)
def sample(request: HttpRequest, link: PersonalLink) -> HttpResponse:
    """The voice, for setting the volume. It comes once the whole visit has been voiced."""
    slow = link.visit.participant.pace == Participant.Pace.SLOW
    if not prompts.unvoiced(script_of(link)):
        with suppress(prompts.Unvoiced):
            return HttpResponse(prompts.spoken(script.sample(slow=slow)), content_type="audio/wav")
    return _not_yet("browser.prepare", link.pk)


@behind_link(Channel.BROWSER)
def begin(request: HttpRequest, link: PersonalLink) -> HttpResponse:
    opening, at = Opening.model_validate_json(body(request)), timezone.now()
    if not opening.practice:
        _require_consent(link)
    session = open_session(
        participant=link.visit.participant,
        channel=Channel.BROWSER,
        at=at,
        practice=opening.practice,
        visit=link.visit,
        screen=True,  # which may show the date
        device_timezone=opening.timezone if opening.timezone in time_zones() else "",
    )
    return _view(presses.press(session=session, request_id=str(opening.id), event=Event.opened(at)))


@behind_link(Channel.BROWSER)
def press(request: HttpRequest, link: PersonalLink) -> HttpResponse:
    pressed = Press.model_validate_json(body(request))
    asked = _turn(link, pressed.after)
    if pressed.button is None:
        event = Event.dropped(asked.at)  # all that is known is that they were there then
    else:
        event = Event.said(Command[pressed.button.upper()], timezone.now())
        if event.text not in script.BUTTONS.get(Reply.model_validate(asked.reply).then, ()):
            raise InputError("That button is not on the page.")
    if not (asked.session.practice or asked.session.finished_at):
        _require_consent(link)
    turn = presses.press(
        session=asked.session,
        request_id=str(pressed.id),
        event=event,
        asked=asked,
        sounds=[str(key) for key in pressed.sounds],
    )
    return _view(turn)


@behind_link(Channel.BROWSER)
def prompt(request: HttpRequest, link: PersonalLink, turn_id: int) -> HttpResponse:
    """The latest reply as sound. No other can be had."""
    turn = _turn(link, turn_id)
    if turn.session.turns.filter(pk__gt=turn.pk).exists():
        raise MovedOn
    reply = Reply.model_validate(turn.reply)
    try:
        sound = prompts.spoken(reply)
    except prompts.Unvoiced:
        return _not_yet("browser.voice_turn", turn.pk)
    rationed = _rationed_item(turn.session, reply)
    if rationed and not cache.add(f"prompt-sent:{turn.request_id}:{turn.pk}", True, 24 * 3600):
        presses.note_sent_again(turn=turn, item=rationed)
    return HttpResponse(sound, content_type="audio/wav")


@behind_link()
def sound(request: HttpRequest, link: PersonalLink, key: UUID) -> HttpResponse:
    data = body(request, presses.MAX_ANSWER_BYTES)
    presses.receive_sound(visit=link.visit, key=str(key), data=data)
    return JsonResponse({})


def _require_consent(link: PersonalLink) -> None:
    if link.channel not in channels_for(link.visit.participant):
        raise NotOpen(Why.NO_AUDIO_CONSENT)


def _turn(link: PersonalLink, pk: int) -> Turn:
    sessions = link.visit.participant.sessions.filter(channel=Channel.BROWSER)
    own = sessions.filter(visit=link.visit) | sessions.filter(practice=True)
    return Turn.objects.select_related("session").get(pk=pk, session__in=own)


def _rationed_item(session: Session, reply: Reply) -> int | None:
    """The item, if the reply holds a stimulus that may not be heard at will."""
    if session.practice or not reply.item or all(s.kind != "stimulus" for s in reply.segments):
        return None
    item = BatteryVersion.load(session.battery_id).item(reply.item)
    return None if item.replay is Replay.ALL else item.number


def _not_yet(job: str, subject: int) -> HttpResponse:
    if cache.add(f"{job}:{subject}", True, timeout=60):
        enqueue(job, subject)
    return HttpResponse(status=202)


def _view(turn: Turn | None) -> JsonResponse:
    """What the page may know of a reply. What is said reaches it only as sound."""
    if turn is None:
        return JsonResponse({"then": Then.END, "display": "This interview is over. Thank you."})
    reply, session = Reply.model_validate(turn.reply), turn.session
    view: dict[str, Any] = {
        "turn": turn.pk,
        "then": reply.then,
        "display": reply.display,
        "speaks": bool(reply.segments),
        "once": _rationed_item(session, reply) is not None,
        "seconds": reply.time_limit,
        "practice": session.practice,
    }
    if reply.item:
        battery = BatteryVersion.load(session.battery_id)
        battery = battery.practice if session.practice else battery
        numbers, item = [each.number for each in battery.items], battery.item(reply.item)
        if item.kind is Kind.LEARNING:
            view["cue"] = item.cue  # by then, "I will say ten words" would have them wait
        view["progress"] = f"Question {numbers.index(reply.item) + 1} of {len(numbers)}"
    return JsonResponse(view)
