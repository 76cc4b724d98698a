"""Everything that the browser's interviewer can say, so that it can be voiced beforehand."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.battery.interview import Command, Event, Mode, Reply, State, Then, step
from voxtrail_analytics.battery.interview.machine import LONG_BREAK
from voxtrail_analytics.battery.interview.reply import Segment, text

SAMPLE = "This is the voice that will ask the questions. Set the volume so that it is easy to hear."

_ANY_TIME = (Command.REPEAT, Command.SLOWER, Command.PAUSE, Command.WITHDRAW)
# The page's buttons, by what the interviewer is waiting for. The first moves the interview on.
BUTTONS = {
    Then.YES_NO: (Command.YES, Command.NO, *_ANY_TIME),
    Then.ANSWER: (Command.DONE, Command.SKIP, *_ANY_TIME),
}


class Line(NamedTuple):
    words: str
    rate: float


def line(reply: Reply, segment: Segment) -> Line:
    return Line(segment.spoken, reply.rate(segment))


def lines(reply: Reply) -> set[Line]:
    return {line(reply, segment) for segment in reply.segments if segment.text}


def sample(*, slow: bool) -> Reply:
    return Reply(segments=(text(SAMPLE),), slow=slow)


@lru_cache(maxsize=64)
def script(battery: Battery, form: str, *, slow: bool) -> frozenset[Line]:
    """At one pace. It is found by pressing every button everywhere, so it follows the wording."""
    found = lines(sample(slow=slow))
    for practice in (False, True):
        start = State(form=form, mode=Mode.RECORDED, practice=practice, slow=slow)
        now = datetime.now(UTC)
        waiting, seen = [step(battery, start, Event.opened(now))], set()
        while waiting:
            state, reply, _ = waiting.pop()
            found |= lines(reply.model_copy(update={"slow": slow}))
            place = (state.stage, state.item, state.part, state.away, state.leaving, state.replayed)
            key = (*place, state.conditions.get("hearing_check") == "failed", state.list_stale)
            if state.outcome or key in seen:
                continue
            seen.add(key)
            at = (state.last_at or now) + timedelta(seconds=1)
            events = [Event.opened(at), Event.opened(at + LONG_BREAK)]
            for when in {at, state.deadline or at}:
                events += [Event.said(button, when) for button in BUTTONS.get(reply.then, ())]
            waiting += [step(battery, state, event) for event in events]
    return frozenset(found)
