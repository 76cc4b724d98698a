"""Turns a channel-neutral reply into what Alexa takes: SSML, an open microphone, a screen."""

import re
from itertools import groupby
from xml.sax.saxutils import escape, quoteattr

from ask_sdk_core.response_helper import ResponseFactory
from ask_sdk_model import Intent, Response, Slot
from ask_sdk_model.dialog import ElicitSlotDirective
from ask_sdk_model.interfaces.alexa.presentation.apl import RenderDocumentDirective
from django.conf import settings
from django.urls import reverse

from voxtrail_analytics.battery.interview import Reply, Segment
from voxtrail_analytics.battery.interview.reply import text
from voxtrail_skills.alexa.envelope import ANSWER_INTENT, ANSWER_SLOT
from voxtrail_skills.alexa.quiet import LONGEST_SECONDS

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# The only way to get free text: ask for the slot again on every turn.
LISTEN = ElicitSlotDirective(
    slot_to_elicit=ANSWER_SLOT,
    updated_intent=Intent(name=ANSWER_INTENT, slots={ANSWER_SLOT: Slot(name=ANSWER_SLOT)}),
)

# It fills the screen, which also covers the clock and the date.
SCREEN: dict[str, object] = {
    "type": "APL",
    "version": "1.6",
    "theme": "dark",
    "mainTemplate": {
        "parameters": ["payload"],
        "item": {
            "type": "Text",
            "text": "${payload.prompt.text}",
            "width": "100vw",
            "height": "100vh",
            "padding": "5vw",
            "fontSize": "${payload.prompt.size}",
            "textAlign": "center",
            "textAlignVertical": "center",
        },
    },
}


def respond(builder: ResponseFactory, reply: Reply, *, screen: bool) -> Response:
    if reply.segments:
        builder.speak(ssml(reply))
    if screen and reply.display:
        prompt = {
            "text": _plain(reply.display),
            "size": "11vh" if len(reply.display) < 70 else "8vh",
        }
        builder.add_directive(RenderDocumentDirective("prompt", SCREEN, {"prompt": prompt}))
    if reply.listens:
        builder.ask(_voiced(_plain(reply.reprompt), reply.rate(text("")), loud=reply.slow))
        builder.add_directive(LISTEN)
    return builder.set_should_end_session(not reply.listens).response


def ssml(reply: Reply) -> str:
    def rate(segment: Segment) -> float | None:
        return reply.rate(segment) if segment.text else None

    pieces = []
    for shared_rate, segments in groupby(reply.segments, rate):
        markup = " ".join(map(_markup, segments))
        pieces.append(_voiced(markup, shared_rate, loud=reply.slow) if shared_rate else markup)
    return "".join(pieces)


def _markup(segment: Segment) -> str:
    if segment.kind == "pause":
        return f'<break time="{round(segment.seconds * 1000)}ms"/>'
    if segment.kind == "quiet":
        path = reverse("alexa-quiet", args=[min(round(segment.seconds), LONGEST_SECONDS)])
        return f"<audio src={quoteattr(settings.SITE_URL + path)}/>"
    if segment.kind == "phone":
        return f'<say-as interpret-as="telephone">{_plain(segment.text)}</say-as>'
    return _plain(segment.text)


def _voiced(markup: str, rate: float, *, loud: bool) -> str:
    volume = ' volume="x-loud"' if loud else ""
    return f'<prosody rate="{rate:.0%}"{volume}>{markup}</prosody>'


def _plain(words: str) -> str:
    return escape(NOT_IN_XML.sub(" ", words))
