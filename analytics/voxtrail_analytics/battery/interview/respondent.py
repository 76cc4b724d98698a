"""Takes the participant's side of an interview, for simulations, tests and benchmarks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from voxtrail_analytics.battery.interview.commands import Command
from voxtrail_analytics.battery.interview.reply import Reply, Then
from voxtrail_analytics.battery.interview.state import Event, Stage, Step

SECONDS_TO_THINK = 2.0
SECONDS_A_WORD = 0.7


@dataclass
class Respondent:
    """Passes the opening checks, then says what `answers` gives for each (item, part).

    An empty answer walks away from the interview. `at` is the time, and moves on as they talk.
    """

    answers: Callable[[int, int], Sequence[str]]
    at: datetime
    # Replies to the opening checks, where they are not the plain ones.
    checks: Mapping[Stage, str] = field(default_factory=dict)
    _asked: tuple[int, int] | None = None
    _unsaid: list[str] = field(default_factory=list)

    def __call__(self, step: Step) -> Event | None:
        reply = step.reply
        words = self._words(step) if reply.listens else None
        if words is None:
            return None
        seconds = SECONDS_TO_THINK + SECONDS_A_WORD * len(words.split())
        if reply.time_limit and words is not Command.DONE:
            # Whatever they have to say in a timed item, they say within its time.
            seconds = min(seconds, reply.time_limit / (len(self._unsaid) + 2) - 1)
        self.at += timedelta(seconds=reply.seconds + max(seconds, 0))
        return Event.said(words, self.at)

    def _words(self, step: Step) -> str | None:
        state, reply, _ = step
        if reply.item is None or reply.part is None:
            return self.checks.get(state.stage) or _plain_reply(state.stage, reply)
        if self._asked != (reply.item, reply.part):
            self._asked = (reply.item, reply.part)
            self._unsaid = list(self.answers(*self._asked))
            if not self._unsaid:
                return None
        return self._unsaid.pop(0) if self._unsaid else Command.DONE


def _plain_reply(stage: Stage, reply: Reply) -> str:
    if reply.then is Then.ANSWER:
        return " ".join(segment.text for segment in reply.segments if segment.kind == "stimulus")
    return "yes" if stage in (Stage.WILLING, Stage.AIDS_WORN, Stage.SOUND) else "no"
