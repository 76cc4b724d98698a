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
_SOMEONE = (
    r"(?:he|she|they|someone|somebody|my (?:husband|wife|son|daughter|partner|carer|caregiver"
    r"|aide|nurse|grandson|granddaughter|nephew|niece|brother|sister|neighbou?r))"
)
_PHRASES = {
    Distress.SELF_HARM: [
        r"(?:kill|killing|harm|harming) myself",
        r"(?:want|going|like|trying) to hurt myself",
        r"(?:end|ending) (?:my (?:own )?life|it all)|(?:take|taking) my (?:own )?life",
        r"(?:want to|wanna|ready to|wish i could) (?:just )?die|wish i (?:was|were) dead",
        r"better off dead|better off without me|(?:no reason|nothing) to live|not worth living",
        r"(?:dont|do not) want to (?:live(?! (?:in|with|t?here))|be alive|wake up|go on living)",
        rf"(?:{_I_AM}|i feel|feeling) suicidal|(?:commit|committing|about|considering) suicide",
    ],
    Distress.EMERGENCY: [
        r"(?:ive|i have) (?:just )?(?:fallen(?! (?:asleep|behind|in love|for))|had a fall$)",
        r"i just fell(?! asleep)|i fell(?: down| over)?(?: help|$)|i fell down the stairs",
        r"(?:cant|cannot|can not) (?:breathe?|catch my breath|get up$|get up (?:off|from|help))",
        rf"and (?:i )?(?:cant|cannot) get up|{_I_AM} (?:lying )?on the floor|i cant move(?! on)",
        r"(?:trouble|difficulty) breathing|hard to breathe",
        r"chest pains?|pains? in my chest|my chest (?:hurts|is (?:hurting|tight)|feels tight)",
        r"having a (?:heart attack|stroke|seizure)|(?:isnt|not|stopped) breathing",
        rf"{_I_AM} (?:bleeding|choking|dying(?! (?:to|for))|(?:going|about) to (?:faint|pass out))",
        r"i feel faint|(?:took|taken) (?:an overdose|too many (?:pills|tablets|of my))",
        r"(?:call|get|need|send)(?: me| for)? (?:an ambulance|the ambulance|the paramedics)",
        r"(?:call|dial) (?:9 ?1 ?1|nine one one|999|112|the police|for help)|(?:call|get) a doctor",
        r"(?:this is|its) an emergency",
        r"^(?:oh |please )*(?:someone|somebody) help|help me help|help help",
        r"theres a fire(?! (?:truck|engine|station|ant))|(?:is|im) on fire|i smell (?:smoke|gas)",
    ],
    Distress.SAFEGUARDING: [
        rf"{_SOMEONE}(?:s|re| is| are| keeps?| has been)? (?:hits?|hitting|hurts?|hurting|beats?"
        r"|beating|threatens|threatened|threatening|abuses|abusing|locks|locked) me(?! at| to)",
        rf"{_I_AM} (?:so |very )?(?:afraid|scared|frightened) of (?:him|her|{_SOMEONE})",
        rf"{_I_AM} being (?:abused|hurt|beaten|threatened)|{_I_AM} not safe|i dont feel safe",
    ],
}
_PATTERNS = {
    # "No chest pain" is good news. Nothing subtler is tried: a false alarm costs less than a miss.
    distress: re.compile(rf"(?<!\bno )(?<!\bany )\b(?:{'|'.join(phrases)})\b")
    for distress, phrases in _PHRASES.items()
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
