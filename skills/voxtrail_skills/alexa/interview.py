"""Carries the interview's turns between Alexa and the store."""

import re

from voxtrail.interviews.models import DeviceLink, Session
from voxtrail.interviews.services.sessions import (
    NotOpen,
    Why,
    next_visit,
    open_session,
    open_visit,
)
from voxtrail.interviews.services.turns import take_turn
from voxtrail.studies.models import Channel
from voxtrail_analytics.battery.interview import Event, Reply, Then
from voxtrail_analytics.battery.interview.commands import plain
from voxtrail_analytics.battery.interview.reply import text
from voxtrail_skills.alexa import reminders
from voxtrail_skills.alexa.call import Call, Topic
from voxtrail_skills.alexa.intents import TO_OPEN

PRACTICE = re.compile(
    r"(?:(?:can|could) (?:i|we) |(?:i want|id like) to |lets )?(?:(?:do|start|try) (?:a|the) )?"
    r"practi[cs]e(?: interview)?(?: first)?(?: please)?"
)
REFUSALS = {
    Why.NOT_TAKING_PART: "I have no visits for you. Please speak to your study team.",
    Why.CHANNEL_NOT_USED: "I can't hold this visit by myself. If your study uses a recorder, "
    "please start it and try again. Otherwise, please speak to your study team.",
    Why.NO_AUDIO_CONSENT: "I can't hold this visit. Please speak to your study team.",
    Why.OTHER_CHANNEL: "You began this visit on your study's web page. Please finish it there.",
}


def wants_practice(words: str) -> bool:
    return PRACTICE.fullmatch(plain(words)) is not None


def begin(call: Call, link: DeviceLink, *, practice: bool = False) -> Reply:
    """Start or resume for someone who has said who they are, or tell them why not."""
    try:
        session = open_session(
            participant=link.participant,
            channel=Channel.ALEXA,
            at=call.at,
            practice=practice,
            device_timezone="" if practice else call.amazon.time_zone(),
            locale=call.envelope.locale,
            screen=call.envelope.has_screen,
        )
    except NotOpen as refusal:
        if refusal.why in REFUSALS:
            return call.tell(REFUSALS[refusal.why])
        visit = next_visit(link.participant, call.at)
        news = reminders.when(visit) if visit else "You have no more visits planned."
        return call.ask(
            Topic.PRACTICE,
            f"There's nothing to do today. {news}",
            "Would you like a short practice?",
        )
    call.memory.session = session.pk
    return carry(call, Event.opened(call.at))


def carry(call: Call, event: Event) -> Reply:
    """Store one event of the session in `memory`, and give what follows."""
    memory = call.memory
    try:
        reply = take_turn(
            session_id=memory.session or 0,
            request_id=call.envelope.request_id,
            event=event,
            device=call.device,
        )
    except Session.DoesNotExist:
        return call.tell("This Echo is no longer linked to your study. Goodbye.")
    memory.topic, memory.on_item = Topic.INTERVIEW, reply.item is not None

    if event.kind not in ("opened", "said"):
        return reply
    if reply.then is Then.WAIT:
        return _and_then(reply, f"When you're ready, say: {TO_OPEN}")
    if reply.then is not Then.END or call.link is None:
        return reply
    person = call.link.participant
    practised = person.sessions.filter(pk=memory.session or 0, practice=True).exists()
    begun = person.sessions.filter(practice=False, status=Session.Status.OPEN, voided_at=None)
    if practised and person.takes_part and (open_visit(person, call.at) or begun.exists()):
        return _and_then(reply, f"When you're ready for your visit, say: {TO_OPEN}")
    return reminders.after_session(call, call.link, reply)


def _and_then(reply: Reply, words: str) -> Reply:
    return reply.model_copy(update={"segments": (*reply.segments, text(words))})
