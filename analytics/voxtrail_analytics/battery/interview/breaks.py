"""What becomes of the question in hand when the participant goes quiet or away."""

from datetime import timedelta

from voxtrail_analytics.battery.definition import Kind
from voxtrail_analytics.battery.interview.asking import NEEDS_THE_LIST, ask_again, listen
from voxtrail_analytics.battery.interview.draft import Draft
from voxtrail_analytics.battery.interview.place import (
    close_item,
    close_part,
    heard_once,
    in_hand,
    said_so_far,
    time_is_up,
)
from voxtrail_analytics.battery.interview.state import Mode, Step
from voxtrail_analytics.battery.scoring import Ending

RUNS = (Kind.COUNTING, Kind.SEVENS)
# Nobody can be expected to keep their place in a run of numbers for longer than this.
RUN_KEEPS = timedelta(seconds=90)
ENDS_WHEN_THEY_SAY = (Kind.LEARNING, Kind.DELAYED_RECALL, Kind.PROCEDURE, Kind.OPEN)


def leave(draft: Draft, why: Ending) -> None:
    """Nobody is listening any more. Close what cannot fairly be taken up again."""
    state = draft.state
    if not state.part_asked:
        return
    item, part = in_hand(draft)
    begun, silent = bool(said_so_far(draft)), why is Ending.NO_INPUT
    state.silences += silent
    if state.deadline and state.mode is not Mode.LIVE:
        close_part(draft, Ending.ANSWERED if silent or time_is_up(draft) else why)
    elif state.deadline:
        if not time_is_up(draft):
            left = round((state.deadline - draft.at).total_seconds())
            state.note(f"item_{item.number}_seconds_left_when_cut_off", left)
            if not silent:
                state.ending = why  # even if they are back in time, the minute was not whole
        if time_is_up(draft) or state.silences > 1:
            close_part(draft, why if silent or not begun else Ending.ANSWERED)
    elif begun and silent and item.kind in ENDS_WHEN_THEY_SAY:
        close_part(draft, Ending.ANSWERED)
    elif state.silences > 1 or (heard_once(item, part) and not (begun and item.gathers)):
        # Digits or words cannot be held across a break, and must not be said again.
        close_part(draft, why)


def come_back(draft: Draft, why: Ending) -> Step:
    """Take up the part that `leave` left open, or put the next."""
    state = draft.state
    kind = in_hand(draft)[0].kind
    if state.list_stale and state.part_asked and kind in (Kind.LEARNING, *NEEDS_THE_LIST):
        close_item(draft, why)
    elif time_is_up(draft) or (
        kind in RUNS and said_so_far(draft) and draft.at - (state.last_at or draft.at) > RUN_KEEPS
    ):
        close_part(draft, why)
    elif kind is Kind.LEARNING and said_so_far(draft):
        draft.say("You were telling me the words from the list.", "Any others?")
        return listen(draft)
    return ask_again(draft)
