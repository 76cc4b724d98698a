"""Puts the items."""

from datetime import timedelta

from voxtrail_analytics.battery.definition import Item, Kind, Replay
from voxtrail_analytics.battery.interview.draft import Draft
from voxtrail_analytics.battery.interview.place import (
    close_item,
    close_part,
    heard_once,
    in_hand,
    items_left,
    said_so_far,
    time_is_up,
)
from voxtrail_analytics.battery.interview.reply import Segment, Then, pause, stimuli
from voxtrail_analytics.battery.interview.state import Mode, Outcome, Step
from voxtrail_analytics.battery.scoring import Ending

FINISHED = (
    "That's everything, thank you. I don't give results. "
    "Your study team can talk them through with you."
)
PRACTICE_FINISHED = "That's the end of the practice, thank you. The real thing works the same way."
# Chosen by position alone, so that none can be taken for a verdict on the answer.
THANKS = ("Thank you.", "All right.", "Okay.")
NEXT_PART = {Kind.RECOGNITION: "", Kind.DIGITS_BACKWARD: "Here's the next one, in reverse again."}
NEEDS_THE_LIST = (Kind.DELAYED_RECALL, Kind.RECOGNITION)


def ask(draft: Draft, *, with_instruction: bool = False) -> Step:
    """Put the part in hand for the first time, or end the interview if there is none."""
    state = draft.state
    while state.list_stale and items_left(draft) and in_hand(draft)[0].kind in NEEDS_THE_LIST:
        # Recall after a long break would look like forgetting.
        close_item(draft, Ending.INTERRUPTED)
    if not items_left(draft):
        return finish(draft)

    item, _ = in_hand(draft)
    if state.asked_at is None and not state.practice:
        draft.say(_milestone(state.item, len(draft.battery.items)))
    state.asked_at, state.part_asked = state.asked_at or draft.at, True
    if item.kind is Kind.LEARNING:
        state.list_heard, state.list_stale = True, False
    draft.breathe()
    _say_question(draft, instruction=with_instruction or not state.part, stimulus=True)
    if item.time_limit:
        state.deadline = draft.at + timedelta(seconds=draft.seconds + item.time_limit)
    return listen(draft)


def ask_again(draft: Draft) -> Step:
    """Put the question that is waiting, without any stimulus that may be heard only once."""
    state = draft.state
    if not state.part_asked:
        return ask(draft, with_instruction=True)
    item, part = in_hand(draft)
    if time_is_up(draft):
        return move_on(draft, Ending.ANSWERED)
    if state.follow_up and item.kind is Kind.DATE:
        draft.say(state.follow_up)
        return listen(draft)

    if item.kind is Kind.RECOGNITION and state.part:
        draft.say("Was this word on the list?")
        _say_question(draft, instruction=False, stimulus=True)
        return listen(draft)

    begun = bool(said_so_far(draft))
    replay = item.replay is Replay.ALL or (item.replay is Replay.ONCE and not state.replayed)
    state.replayed |= replay and item.replay is Replay.ONCE
    if begun or (part.stimulus and not replay):
        draft.say("The instruction was:")
    _say_question(draft, instruction=True, stimulus=replay, cue=not begun and not item.time_limit)
    if part.stimulus and not replay:
        draft.say(f"I can't say {_stimulus_name(item)} again, so just tell me what you can.")
        if state.not_heard and draft.by_voice:
            draft.say("If you didn't hear, say: skip. It won't count against you.")
    elif begun and item.gathers:
        draft.say("Carry on from where you were.")
    return listen(draft)


def invite(draft: Draft) -> Step:
    """Go back to the question after an aside, as briefly as will do."""
    item, part = in_hand(draft)
    if time_is_up(draft) or not (said_so_far(draft) or heard_once(item, part)):
        return ask_again(draft)
    draft.say(draft.state.follow_up or "Tell me what you can.")
    return listen(draft)


def listen(draft: Draft) -> Step:
    state = draft.state
    item, part = in_hand(draft)
    left = None
    if state.deadline:
        left = max(round((state.deadline - draft.at).total_seconds() - draft.seconds), 1)
    if left and state.mode is Mode.PAIRED:
        draft.segments.append(Segment("quiet", seconds=left))
        draft.say("That's the time. Say next, when you're ready.")
        reprompt = "Say next, when you're ready."
    elif left:
        reprompt = "There's still time. Any more?"
    elif said_so_far(draft) and item.gathers:
        reprompt = "Take your time. If you have finished, say: that's all."
    elif item.kind is Kind.RECOGNITION:
        reprompt = "Was that word on the list? Yes or no."
    elif item.replay is Replay.ALL and not part.stimulus:
        reprompt = f"Take your time. {state.follow_up or part.prompt or item.instruction}"
    else:
        reprompt = "Take your time. Tell me what you can, or say: I don't know."
    asking_part_of_date = item.kind is Kind.DATE and state.follow_up
    return draft.reply(
        Then.ANSWER,
        reprompt=reprompt,
        display=state.follow_up if asking_part_of_date else part.prompt or item.instruction,
        item=item.number,
        part=part.number,
        time_limit=left,
        may_get_no=item.kind is Kind.RECOGNITION or (item.gathers and bool(said_so_far(draft))),
    )


def move_on(draft: Draft, ending: Ending) -> Step:
    """End the part in hand, and put the next."""
    state = draft.state
    item, _ = in_hand(draft)
    position, timed_out = state.item, time_is_up(draft) and state.mode is not Mode.PAIRED
    if timed_out and state.mode is Mode.LIVE and not said_so_far(draft):
        ending = Ending.NO_INPUT
    close_part(draft, ending)
    if timed_out:
        draft.say("That's the time.")
    if state.item == position:
        draft.say(NEXT_PART.get(item.kind, "Here's the next one."))
    elif items_left(draft):
        draft.say(THANKS[position % len(THANKS)] if ending is Ending.ANSWERED else "That's fine.")
    return ask(draft)


def finish(draft: Draft) -> Step:
    return draft.end(Outcome.COMPLETE, PRACTICE_FINISHED if draft.state.practice else FINISHED)


def _say_question(draft: Draft, *, instruction: bool, stimulus: bool, cue: bool = True) -> None:
    item, part = in_hand(draft)
    draft.say(item.instruction if instruction else "", part.prompt)
    if item.kind is Kind.DATE and not draft.by_voice:
        draft.say("Please give the day of the week, the month, the day and the year.")
    if stimulus and part.stimulus:
        draft.segments += stimuli(part.stimulus, item.stimulus_interval)
        if cue and item.cue:
            draft.segments.append(pause(1))
    if cue and (stimulus or not part.stimulus):
        draft.say(item.cue)


def _milestone(position: int, total: int) -> str:
    if position == total - 1:
        return "Here is the last question."
    return "We're about halfway." if position == total * 4 // 9 and total > 8 else ""


def _stimulus_name(item: Item) -> str:
    if item.expect == "numbers":
        return "the numbers"
    return "the words" if item.kind is Kind.LEARNING else "it"
