"""The skill's handlers. Each gets the `Call` as its context, and gives a channel-neutral reply."""

import logging
from traceback import format_tb

from ask_sdk_core.handler_input import HandlerInput
from ask_sdk_core.response_helper import ResponseFactory
from ask_sdk_core.skill_builder import SkillBuilder
from ask_sdk_core.utils import is_request_type
from ask_sdk_model import Response

from voxtrail.interviews.services.linking import forget_account
from voxtrail_analytics.battery.interview import Event, Reply
from voxtrail_analytics.battery.interview.reply import text
from voxtrail_skills.alexa import interview, lobby, reminders
from voxtrail_skills.alexa.call import Call, Topic
from voxtrail_skills.alexa.intents import INTENTS, TO_OPEN
from voxtrail_skills.alexa.responses import respond

logger = logging.getLogger(__name__)

TROUBLE = f"Sorry, something went wrong at my end. In a minute, please say: {TO_OPEN}"

builder = SkillBuilder()


@builder.request_handler(is_request_type("IntentRequest"))
def speech(handler_input: HandlerInput) -> Response:
    call: Call = handler_input.context
    memory, intent = call.memory, call.envelope.intent
    # Any other intent, such as the fallback, brings no words: it is speech that was not caught.
    words = call.envelope.text or (INTENTS[intent].words if intent in INTENTS else "")
    if intent == "AMAZON.CancelIntent" and memory.no_expected:
        # Alexa is known to take a plain "no" for this. Ask again; a second one is a cancel.
        words = ""
    if intent == "PracticeIntent" and memory.on_item:
        words = ""
    if memory.topic is Topic.INTERVIEW and (memory.on_item or not interview.wants_practice(words)):
        reply = interview.carry(call, Event.said(words, call.at))
    else:
        reply = lobby.hear(call, words)
    return _answer(handler_input, reply)


@builder.request_handler(is_request_type("LaunchRequest"))
def launch(handler_input: HandlerInput) -> Response:
    return _answer(handler_input, lobby.greet(handler_input.context))


@builder.request_handler(is_request_type("SessionEndedRequest"))
def ended(handler_input: HandlerInput) -> Response:
    call: Call = handler_input.context
    if call.memory.topic is Topic.INTERVIEW:
        silent = call.envelope.end_reason == "EXCEEDED_MAX_REPROMPTS"
        interview.carry(call, Event.silent(call.at) if silent else Event.dropped(call.at))
    return Response()


@builder.request_handler(is_request_type("Connections.Response"))
def permission_answered(handler_input: HandlerInput) -> Response:
    call: Call = handler_input.context
    asked_for = (link for link in call.links if str(link.participant_id) == call.envelope.token)
    link = next(asked_for, None)
    if link and call.envelope.permission == "ACCEPTED":
        return _answer(handler_input, reminders.set_reminder(call, link, may_ask=False))
    return _answer(handler_input, call.tell(reminders.NOT_WANTED))


@builder.request_handler(is_request_type("AlexaSkillEvent.SkillDisabled"))
def disabled(handler_input: HandlerInput) -> Response:
    call: Call = handler_input.context
    if call.envelope.persistence != "PERSISTED":  # otherwise the account keeps its id
        forget_account(device=call.device, at=call.envelope.sent_at)
    return Response()


@builder.exception_handler(lambda handler_input, error: True)
def failed(handler_input: HandlerInput, error: Exception) -> Response:
    # Without its message, in which a database may quote what was said.
    trace = "".join(format_tb(error.__traceback__))
    logger.error("The skill failed with %s\n%s", type(error).__name__, trace)
    if handler_input.context.envelope.kind not in ("LaunchRequest", "IntentRequest"):
        return Response()
    return respond(ResponseFactory(), Reply(segments=(text(TROUBLE),)), screen=False)


def _answer(handler_input: HandlerInput, reply: Reply) -> Response:
    call: Call = handler_input.context
    cancelled = call.envelope.intent == "AMAZON.CancelIntent"
    call.memory.no_expected = reply.may_get_no and not cancelled
    if reply.listens:
        attributes = call.memory.model_dump(mode="json", exclude_defaults=True)
        handler_input.attributes_manager.session_attributes = attributes
    if call.directive:
        handler_input.response_builder.add_directive(call.directive)
    return respond(handler_input.response_builder, reply, screen=call.envelope.has_screen)


skill = builder.create()
