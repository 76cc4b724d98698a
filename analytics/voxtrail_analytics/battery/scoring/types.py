"""What the scorers take and give. `dataclasses.asdict` turns any result into plain JSON values."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

# Raise this with any change, to a rule or a lexicon, that can alter a score.
SCORER_VERSION = "1"


class Status(StrEnum):
    SCORED = "scored"
    DONT_KNOW = "dont_know"  # worth 0. Every status below is missing, never 0.
    SKIPPED = "skipped"
    NO_INPUT = "no_input"
    UNPARSEABLE = "unparseable"
    INTERRUPTED = "interrupted"
    INVALID = "invalid"
    NEEDS_REVIEW = "needs_review"


class Ending(StrEnum):
    """How an answer ended. Whatever was said before that is still scored."""

    ANSWERED = "answered"
    DONT_KNOW = "dont_know"
    SKIPPED = "skipped"
    NO_INPUT = "no_input"
    INTERRUPTED = "interrupted"


class Flag(StrEnum):
    """Something that a reader of the score should know."""

    REPLAYED = "replayed"
    INCOMPLETE = "incomplete"
    OVERRIDDEN = "overridden"
    SELF_CORRECTED = "self_corrected"
    DATE_PARTS_NOT_GIVEN = "date_parts_not_given"
    NEAR_MIDNIGHT = "near_midnight"
    ZONES_DISAGREE = "zones_disagree"
    SCREEN_DEVICE = "screen_device"
    TEEN_TY = "teen_ty"
    DELAY_OUT_OF_RANGE = "delay_out_of_range"
    ONE_LEARNING_TRIAL = "one_learning_trial"
    ALL_YES = "all_yes"
    ALL_NO = "all_no"
    UNRECOGNISED_WORDS = "unrecognised_words"
    MASKED_WORDS = "masked_words"


@dataclass(frozen=True)
class Turn:
    """One thing said. Without a `part`, a turn may hold the answers to all of an item's parts."""

    text: str
    part: int | None = None
    at: datetime | None = None


@dataclass(frozen=True)
class Answer:
    item: int
    turns: tuple[Turn, ...] = ()
    ending: Ending = Ending.ANSWERED
    replayed: bool = False


@dataclass(frozen=True)
class Context:
    """What is known of the session. An item that needs something unknown is `invalid`."""

    form: str | None = None
    answered_at: datetime | None = None  # a turn's own time comes first
    timezone: str | None = None  # IANA name, from enrolment
    device_timezone: str | None = None
    earlier_forms: tuple[str, ...] = ()
    locale: str | None = None  # such as en-US; decides whether "three four" is in March
    has_screen: bool = False


@dataclass(frozen=True)
class WordCredit:
    """A word, or a run of words taken together, with what it earned and why."""

    text: str
    credit: float
    reason: str
    part: int | None = None


@dataclass(frozen=True)
class Score:
    value: float | None
    maximum: float | None
    status: Status
    words: tuple[WordCredit, ...] = ()
    measures: dict[str, float | None] = field(default_factory=dict)
    flags: tuple[Flag, ...] = ()
    review: str = ""  # what a person must decide, or why the item is invalid
    suggested: float | None = None  # under review: the points that are not in doubt


@dataclass(frozen=True)
class SessionScore:
    scores: dict[int, Score]
    measures: dict[str, float | None]


@dataclass(frozen=True)
class FollowUp:
    """What an examiner would still ask. It never depends on whether the answer is right."""

    # month, day, year, weekday, which_date; which ("X or Y"); guess (recognition);
    # continue (an unfinished run or string of digits); more ("Any others?")
    key: str
    prompt: str
    part: int | None = None
