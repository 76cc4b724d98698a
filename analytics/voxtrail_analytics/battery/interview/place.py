"""Where the interview has got to among the items, and moving on from there."""

from datetime import timedelta

from voxtrail_analytics.battery.definition import Item, Part, Replay
from voxtrail_analytics.battery.interview.draft import Draft
from voxtrail_analytics.battery.interview.state import Closed
from voxtrail_analytics.battery.scoring import Ending

# With less than this left of a minute, there is no time to prompt and hear another word.
LAST_SECONDS = 3
# After this many parts skipped in a row, the rest of the item is not asked.
SKIPS_TO_LEAVE = 3


def in_hand(draft: Draft) -> tuple[Item, Part]:
    item = draft.battery.items[draft.state.item]
    return item, draft.battery.parts(item.number, draft.state.form)[draft.state.part]


def heard_once(item: Item, part: Part) -> bool:
    return bool(part.stimulus) and item.replay is Replay.INSTRUCTION


def items_left(draft: Draft) -> bool:
    return draft.state.item < len(draft.battery.items)


def said_so_far(draft: Draft) -> list[str]:
    return [words for number, words in draft.state.turns if number == draft.state.part + 1]


def time_is_up(draft: Draft) -> bool:
    deadline = draft.state.deadline
    return deadline is not None and draft.at + timedelta(seconds=LAST_SECONDS) >= deadline


def close_part(draft: Draft, ending: Ending) -> None:
    state = draft.state
    item, _ = in_hand(draft)
    state.skips = state.skips + 1 if ending is Ending.SKIPPED else 0
    if state.ending is Ending.ANSWERED:
        state.ending = ending
    parts = draft.battery.parts(item.number, state.form)
    if state.part + 1 == len(parts) or state.skips == SKIPS_TO_LEAVE:
        close_item(draft, state.ending)
    else:
        _clear_part(draft)
        state.part += 1


def close_item(draft: Draft, ending: Ending) -> None:
    state = draft.state
    item = draft.battery.items[state.item]
    draft.effects.append(Closed(item.number, ending, state.replayed, state.asked_at))
    _clear_part(draft)
    state.item, state.part, state.turns, state.asked_at = state.item + 1, 0, (), None
    state.ending, state.replayed, state.skips = Ending.ANSWERED, False, 0


def _clear_part(draft: Draft) -> None:
    state = draft.state
    state.part_asked = state.not_heard = state.nudged = False
    state.misses = state.silences = 0
    state.follow_up, state.deadline = "", None
