"""One request while it is being answered."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from ask_sdk_model import Directive
from pydantic import BaseModel

from voxtrail.interviews.models import DeviceLink
from voxtrail.interviews.services.linking import Device, links_of
from voxtrail_analytics.battery.interview import Reply, Then
from voxtrail_analytics.battery.interview.reply import text
from voxtrail_skills.alexa.amazon import AmazonApi
from voxtrail_skills.alexa.envelope import Envelope


class Topic(StrEnum):
    """What the participant's next words will be about."""

    CODE = "code"
    NAME = "name"
    IS_IT_YOU = "is_it_you"
    PRACTICE = "practice"
    WITHDRAWAL = "withdrawal"
    INTERVIEW = "interview"
    REMINDER = "reminder"


class Memory(BaseModel):
    """What Alexa holds for us between turns. Nothing that would be missed if it were lost."""

    topic: Topic | None = None
    participant: int | None = None  # who is speaking; with IS_IT_YOU, who might be
    session: int | None = None
    on_item: bool = False
    no_expected: bool = False
    wish: Topic | None = None  # what they asked for before it was known who they are
    just_linked: bool = False
    digits: str = ""
    misses: int = 0


@dataclass
class Call:
    envelope: Envelope
    device: Device
    amazon: AmazonApi
    at: datetime
    memory: Memory = field(default_factory=Memory)
    directive: Directive | None = None  # to send beside the reply

    @cached_property
    def links(self) -> list[DeviceLink]:
        return list(links_of(self.device))

    @property
    def taking_part(self) -> list[DeviceLink]:
        return [link for link in self.links if link.participant.takes_part]

    @property
    def link(self) -> DeviceLink | None:
        """That of the participant in `memory`, if this Echo is still theirs."""
        mine = (link for link in self.links if link.participant_id == self.memory.participant)
        return next(mine, None)

    def ask(self, topic: Topic, lead: str, question: str, then: Then = Then.YES_NO) -> Reply:
        self.memory.topic = topic
        return Reply(
            segments=tuple(text(words) for words in (lead, question) if words),
            then=then,
            reprompt=question,
            display=question,
            slow=self._slow,
            may_get_no=then is Then.YES_NO,
        )

    def tell(self, words: str) -> Reply:
        return Reply(segments=(text(words),), display=words, slow=self._slow)

    @property
    def _slow(self) -> bool:
        people = [self.link] if self.link else self.taking_part
        return any(link.participant.pace == link.participant.Pace.SLOW for link in people)


def after(words: str, reply: Reply) -> Reply:
    """The reply, with these words said first."""
    return reply.model_copy(update={"segments": (text(words), *reply.segments)})
