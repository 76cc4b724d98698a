"""What goes into a step, what is kept between steps, and what comes out."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel

from voxtrail_analytics.battery.interview.distress import Distress
from voxtrail_analytics.battery.interview.reply import Reply
from voxtrail_analytics.battery.scoring import Ending


@dataclass(frozen=True)
class Event:
    """Something that the participant or the channel did."""

    kind: Literal["opened", "said", "silent", "dropped", "abandoned"]
    at: datetime
    text: str = ""

    @classmethod
    def opened(cls, at: datetime) -> Self:
        """They have come to start, or come back."""
        return cls("opened", at)

    @classmethod
    def said(cls, text: str, at: datetime) -> Self:
        """Words, or a button's `Command`. Empty if there was speech that was not caught."""
        return cls("said", at, str(text))

    @classmethod
    def silent(cls, at: datetime) -> Self:
        """The channel stopped listening because nothing was said."""
        return cls("silent", at)

    @classmethod
    def dropped(cls, at: datetime) -> Self:
        """The channel stopped listening for any other reason."""
        return cls("dropped", at)

    @classmethod
    def abandoned(cls, at: datetime) -> Self:
        """They are not coming back."""
        return cls("abandoned", at)


class Mode(StrEnum):
    LIVE = "live"  # the words arrive turn by turn, as from Alexa
    PAIRED = "paired"  # the same beside a recorder, so a timed item is one unbroken minute
    RECORDED = "recorded"  # the words are not known until later; a part ends on Command.DONE


class Stage(StrEnum):
    WILLING = "willing"
    AIDS = "aids"
    AIDS_WORN = "aids_worn"
    SOUND = "sound"
    UNWELL = "unwell"
    HELPER = "helper"
    QUESTIONS = "questions"
    OVER = "over"


class Outcome(StrEnum):
    COMPLETE = "complete"
    DECLINED = "declined"
    WITHDREW = "withdrew"
    ABANDONED = "abandoned"


class State(BaseModel):
    """`step` returns a changed copy. Store it with `model_dump(mode="json")`."""

    version: Literal[1] = 1

    # Given at the start.
    form: str | None = None
    mode: Mode = Mode.LIVE
    practice: bool = False
    slow: bool = False
    locale: str | None = None
    emergency_number: str = "911"
    crisis_line: str = ""

    stage: Stage = Stage.WILLING
    outcome: Outcome | None = None
    last_at: datetime | None = None
    # Why nobody is listening, while nobody is.
    away: Ending | None = None
    leaving: bool = False  # a withdrawal is waiting to be confirmed
    misses: int = 0  # replies in a row that were of no use
    # What may explain a poor session. Flat, with keys that staff can read.
    conditions: dict[str, bool | int | str] = {}
    list_heard: bool = False
    list_stale: bool = False  # a long break has come since the word list was last said

    # The item in hand, and the part of it, as positions from 0.
    item: int = 0
    part: int = 0
    asked_at: datetime | None = None  # None until the item has been put
    part_asked: bool = False
    turns: tuple[tuple[int, str], ...] = ()  # (part number, words)
    ending: Ending = Ending.ANSWERED
    replayed: bool = False
    skips: int = 0
    follow_up: str = ""  # the question that is waiting, if it is not the part's own
    deadline: datetime | None = None
    not_heard: bool = False  # they said that they did not hear a stimulus that is said only once
    silences: int = 0
    nudged: bool = False

    @property
    def begun(self) -> bool:
        """Whether any item has been put."""
        return self.item > 0 or self.asked_at is not None

    def note(self, key: str, value: bool | int | str) -> None:
        self.conditions = {**self.conditions, key: value}

    def count(self, key: str) -> int:
        total = int(self.conditions.get(key, 0)) + 1
        self.note(key, total)
        return total


@dataclass(frozen=True)
class Answered:
    """The event's words are, or add to, the answer to this part."""

    item: int
    part: int


@dataclass(frozen=True)
class Closed:
    """The item is over. Each item closes at most once."""

    item: int
    ending: Ending
    replayed: bool
    asked_at: datetime | None


@dataclass(frozen=True)
class Alarm:
    """Staff must be told at once."""

    distress: Distress


Effect = Answered | Closed | Alarm


class Step(NamedTuple):
    state: State
    reply: Reply
    effects: tuple[Effect, ...]
