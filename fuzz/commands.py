"""Whatever is said, wherever in the interview, gets a reply and leaves a state that can be kept."""

from datetime import timedelta
from functools import cache
from itertools import cycle

from fuzz.inputs import examples, text_of
from tests.support.conversation import BATTERY, Conversation
from voxtrail_analytics.battery.interview import Alarm, Event, State, find_distress, step
from voxtrail_analytics.battery.interview.commands import find_command

LONGEST_TURN = 5000


@cache
def places() -> list[State]:
    """Every state of a faultless interview."""
    return [result.state for _, result in Conversation().go_to().log]


def seeds() -> list[bytes]:
    folder = "analytics/battery/interview"
    said = examples(f"{folder}/test_commands.py", f"{folder}/test_machine.py")
    return [bytes([place]) + words for words, place in zip(said, cycle(range(len(places()))))]


def check(data: bytes) -> None:
    """A byte for the place, then turns with "|" between them. An empty one is a silence."""
    state = places()[sum(data[:1]) % len(places())]
    for said in text_of(data[1:], LONGEST_TURN).split("|")[:50]:
        assert find_command(said) == find_command(f" {said}. ")
        at = state.last_at + timedelta(seconds=5)
        state, reply, effects = step(
            BATTERY, state, Event.said(said, at) if said else Event.silent(at)
        )
        assert any(isinstance(each, Alarm) for each in effects) == bool(find_distress(said))
        assert reply.reprompt or not reply.listens
        assert State.model_validate_json(state.model_dump_json()) == state
