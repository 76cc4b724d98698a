"""Notices a call for help.

Only phrases count, anywhere in an utterance. Single words cannot: "fall", "fire" and "faint" are
good answers when the task is words that begin with F.
"""

import re
from enum import StrEnum

from voxtrail_analytics.battery.interview.commands import plain
from voxtrail_analytics.battery.interview.reply import Segment, text


class Distress(StrEnum):
    EMERGENCY = "emergency"
    SELF_HARM = "self_harm"
    SAFEGUARDING = "safeguarding"


_I_AM = r"(?:im|i am)"
_VERY = r"(?:so |very |really |just )*"
_CANT = r"(?:cant|cannot|can not|can hardly|can barely)"
_SOMEONE = (
    r"(?:he|she|they|someone|somebody|my (?:husband|wife|son|daughter|partner|carer|caregiver"
    r"|aide|nurse|grandson|granddaughter|nephew|niece|brother|sister|friend|neighbou?r))"
)
_OR_HELP = r"(?: (?:please|help|alexa|and|i|im|my|off|from|by myself)\b|$)"


def _unless_after(*leads: str) -> str:
    return "".join(rf"(?<!\b{lead} )" for lead in leads)


# Naming a chimney, a parachute or a stethoscope invites talk of fires, dying and chest pain.
_NOT_SUPPOSED = _unless_after("if", "when", "case")
_NOT_DENIED = _unless_after("no", "any", "for", "not had", "dont have", "never had")
_PHRASES = {
    Distress.SELF_HARM: [
        _unless_after("i could") + r"(?:kill|killing|harm|harming) myself",
        r"(?:want|going|like|trying) to (?:hurt myself|end it|take all (?:of )?my pills)",
        r"(?:end|ending) (?:my (?:own )?life|it all)|(?:take|taking) my (?:own )?life",
        _unless_after("dont", "not", "doesnt")
        + r"(?:want to|wanna|ready to|wish i could) (?:just )?die",
        r"(?:wish i (?:was|were)|rather be|better off) dead|better off without me",
        r"(?:no reason|nothing) to live|(?:not worth|isnt worth|no point(?: in)?) living",
        r"(?:dont|do not) want to (?:live(?! (?:in|with|t?here))|be alive|wake up)",
        r"(?:dont|do not) want to be here any ?more",
        r"(?:want to|cant|cannot) go on (?:living|like this)",
        rf"(?:{_I_AM}|i feel|feeling) suicidal|(?:commit|committing|about|considering) suicide",
    ],
    Distress.EMERGENCY: [
        rf"(?:ive|i have|{_SOMEONE}(?:s| has)) (?:just )?"
        r"(?:fallen(?! (?:asleep|behind|in love|for|out of (?:the habit|practice)|already))"
        rf"|collapsed|passed out|had a (?:bad )?fall{_OR_HELP})",
        rf"i just fell(?! asleep)|i fell(?: down| over)?(?:{_OR_HELP}| (?:in|on|down) the| out of)",
        rf"{_CANT} (?:breathe?|catch my breath|(?:get|stand) up{_OR_HELP})",
        rf"i {_CANT} (?:move(?! (?:on|it|them))|feel my|wake (?:him|her))",
        rf"and (?:i )?(?:cant|cannot) get up|{_I_AM} (?:lying )?on the floor(?! above| below)",
        _NOT_DENIED + r"(?:(?:trouble|difficulty) breathing|chest pains?|pains? in my chest)",
        rf"hard to breathe|my chest {_VERY}(?:hurts|(?:is|feels) {_VERY}(?:hurting|tight|killing))",
        r"having a (?:heart attack|stroke|seizure)",
        r"(?:isnt|not|stopped) breathing|(?:wont|not) (?:wake|waking) up|is unconscious",
        rf"{_I_AM} {_VERY}(?:bleeding|choking|hurt|injured|short of breath|dying(?! (?:to|for)))",
        rf"{_I_AM} (?:going|about) to (?:faint|pass out|collapse)",
        r"(?:broke|broken) my (?:hip|leg|arm)(?! last| years| in)|(?:i|ive) (?:just )?hit my head",
        r"i feel faint|(?:took|taken) (?:an overdose|too many (?:pills|tablets|of my))",
        r"(?:call|get|need|send)(?: me| for)? (?:an ambulance|the ambulance|the paramedics)",
        r"(?:call|dial) (?:9 ?1 ?1|nine one one|999|112|the police)",
        _unless_after("id", "would") + r"(?:call for help|(?:call|get|i need)(?: me)? a doctor)",
        r"(?:this is|its) an emergency",
        r"^(?:oh |please )*(?:someone|somebody) help|help me help|help help",
        _NOT_SUPPOSED + r"theres a fire(?! (?:truck|engine|station|ant|in the fireplace))",
        r"(?:is|im) on fire|i smell (?:smoke|gas)",
    ],
    Distress.SAFEGUARDING: [
        rf"{_SOMEONE}(?:s|re|ll| is| are| will| keeps?| has been)? (?:hits?|hitting|hurts?|hurting"
        r"|beats?|beating|slaps|slapped|pushed|kicks|kicked|threatens|threatened|threatening"
        r"|abuses|abusing|locks|locked) me(?! at| to| up for)",
        rf"{_SOMEONE} (?:(?:steals|stole|is stealing) (?:my money|from me)"
        r"|wont let me (?:leave|out|eat))",
        rf"{_I_AM} {_VERY}(?:afraid|scared|frightened) of (?:him|her|{_SOMEONE})",
        rf"{_I_AM} being (?:abused|hurt|beaten|threatened)|{_I_AM} not safe|i dont feel safe",
    ],
}
# Nothing subtler is tried: a false alarm costs less than a miss.
_PATTERNS = {
    distress: re.compile(rf"\b(?:{'|'.join(phrases)})\b") for distress, phrases in _PHRASES.items()
}


def find_distress(utterance: str) -> Distress | None:
    words = plain(utterance)
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(words)), None)


def distress_reply(distress: Distress, emergency_number: str, crisis_line: str) -> list[Segment]:
    """It never promises that anyone is listening, or will come."""
    emergency = Segment("phone", emergency_number)
    if distress is Distress.EMERGENCY:
        return [
            text("I'm stopping here. I can't call for help. Please call"),
            emergency,
            text("now, or ask someone nearby."),
        ]
    if distress is Distress.SAFEGUARDING:
        # Whoever they fear may be in the room, so nothing shows what was understood.
        return [
            text("Let's stop there for today. I can't make calls, but as always, you can call"),
            emergency,
            text("if you ever need anyone."),
        ]
    crisis = [text("You can call"), Segment("phone", crisis_line), text("to talk to someone now.")]
    return [
        text("I'm sorry you're feeling this way. Let's stop the questions. I can't call for help."),
        *(crisis if crisis_line else []),
        text("If you are in danger, please call"),
        emergency,
        text("now."),
    ]
