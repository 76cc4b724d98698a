"""What the interviewer says, in a form that any channel can speak."""

import re
from enum import StrEnum
from typing import Literal, NamedTuple

from pydantic import BaseModel

# Speaking rates as a share of the voice's own. Stimuli keep theirs whatever the person's pace.
MEASURED_RATE = 0.9
SLOW_RATE = 0.78
STIMULUS_RATE = 0.85
# Of a synthetic voice at its own rate, sentence breaks included.
CHARACTERS_A_SECOND = 15


class Segment(NamedTuple):
    """text and phone: said at the person's pace. stimulus: said at a fixed rate, never shown.
    pause: a short gap. quiet: the time in which to answer, ended by a tone."""

    kind: Literal["text", "phone", "stimulus", "pause", "quiet"]
    text: str = ""
    seconds: float = 0

    @property
    def spoken(self) -> str:
        """The text for a voice that takes no markup, and would read 911 as a quantity."""
        return re.sub(r"(?<=\d)(?=\d)", " ", self.text) if self.kind == "phone" else self.text


class Then(StrEnum):
    """What the channel does once the reply has been said."""

    ANSWER = "answer"  # listen to, or record, an answer
    YES_NO = "yes_no"
    WAIT = "wait"  # stop listening; the interview can be taken up again
    HALT = "halt"  # the same after distress, with no invitation to come back
    END = "end"


class Reply(BaseModel, frozen=True):
    segments: tuple[Segment, ...] = ()
    then: Then = Then.END
    reprompt: str = ""  # for a silence; never holds a stimulus
    display: str = ""  # for a screen; never holds a stimulus or an answer
    slow: bool = False
    may_get_no: bool = False  # "no" would be a natural thing to say next
    # The question that is waiting for its answer, if any, and the seconds left for it.
    item: int | None = None
    part: int | None = None
    time_limit: float | None = None

    @property
    def listens(self) -> bool:
        return self.then in (Then.ANSWER, Then.YES_NO)

    @property
    def text(self) -> str:
        """Every word said, stimuli included."""
        return " ".join(segment.text for segment in self.segments if segment.text)

    def rate(self, segment: Segment) -> float:
        return speaking_rate(segment, slow=self.slow)

    @property
    def seconds(self) -> float:
        """About how long it takes to say."""
        return sum(duration(segment, slow=self.slow) for segment in self.segments)


def text(words: str) -> Segment:
    return Segment("text", words)


def pause(seconds: float) -> Segment:
    return Segment("pause", seconds=round(seconds, 2))


def speaking_rate(segment: Segment, *, slow: bool) -> float:
    if segment.kind == "stimulus":
        return STIMULUS_RATE
    return SLOW_RATE if slow else MEASURED_RATE


def duration(segment: Segment, *, slow: bool = False) -> float:
    rate = speaking_rate(segment, slow=slow)
    return segment.seconds + len(segment.spoken) / (CHARACTERS_A_SECOND * rate)


def stimuli(elements: tuple[str, ...], interval: float) -> list[Segment]:
    """The elements, one every `interval` seconds. Each takes a little over half a second."""
    segments = []
    for position, element in enumerate(elements):
        segments += [pause(interval - 0.55 if position else 0.8), Segment("stimulus", element)]
    return segments
