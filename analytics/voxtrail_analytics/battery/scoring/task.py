"""What each kind's scorer is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum

from voxtrail_analytics.battery.definition import Battery, Item, Part
from voxtrail_analytics.battery.scoring import vocabulary
from voxtrail_analytics.battery.scoring.tokens import Phrases, Token, live
from voxtrail_analytics.battery.scoring.types import Context, Ending, Flag, FollowUp, Status
from voxtrail_analytics.battery.scoring.vocabulary import Aside

GO_ON = FollowUp("continue", "Go on.")
WHICH = FollowUp("which", "Which one is your answer?")

CORRECTION = "signals a correction"
REPLACED = "replaced by a correction"
RETRACTED = "ruled out by the speaker"
HEDGED = "one of two answers, and neither was chosen"


class Link(Enum):
    """A word that says how the next answer stands to the last."""

    CORRECTION = "correction"
    SOFT_CORRECTION = "soft correction"
    OR = "or"
    NOT = "not"


LINKS = Phrases(
    dict.fromkeys(vocabulary.CORRECTIONS, Link.CORRECTION)
    | dict.fromkeys(vocabulary.SOFT_CORRECTIONS, Link.SOFT_CORRECTION)
    | {(word,): Link.NOT for word in vocabulary.NEGATIONS}
    | {("or",): Link.OR}
)
CORRECTING = (Link.CORRECTION, Link.SOFT_CORRECTION)


@dataclass
class Task:
    """One part of an item, and what was said to it."""

    battery: Battery
    item: Item
    part: Part
    context: Context
    turns: Sequence[Sequence[Token]]  # a silence is an empty turn
    ending: Ending
    at: datetime | None
    tokens: list[Token] = field(init=False)
    words: list[Token] = field(init=False)  # without fillers, commands and echoes

    def __post_init__(self) -> None:
        self.tokens = [token for turn in self.turns for token in turn]
        self.words = live(self.tokens)

    @property
    def still_going(self) -> bool:
        """The last turn was neither a silence nor a way of saying that there is no more."""
        return self.ending is Ending.ANSWERED and self._left_open

    @property
    def cut_off(self) -> bool:
        """They were still going when the session broke off."""
        return self.ending is Ending.INTERRUPTED and self._left_open

    @property
    def _left_open(self) -> bool:
        if not self.turns or not self.turns[-1]:
            return False
        if {token.word for token in live(self.turns[-1])} in ({"no"}, {"nope"}):
            return False
        for token in reversed(self.turns[-1]):
            if token.reason in (Aside.DONE, Aside.DONT_KNOW, Aside.SKIP):
                return False
            if not isinstance(token.reason, Aside) and not token.is_chatter:
                break
        return True

    def in_last_turn(self, token: Token) -> bool:
        return token in self.turns[-1]


@dataclass
class Outcome:
    """With neither `points` nor `status`, nothing that was said is an answer."""

    points: float | None = None
    measures: dict[str, float | None] = field(default_factory=dict)
    flags: list[Flag] = field(default_factory=list)
    status: Status | None = None  # needs_review, invalid or interrupted
    review: str = ""
    follow_up: FollowUp | None = None
