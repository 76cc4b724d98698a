"""Puts the items, and gathers their answers."""

from datetime import timedelta

from voxtrail_analytics.battery import scoring
from voxtrail_analytics.battery.definition import Item, Kind, Part, Replay
from voxtrail_analytics.battery.interview.commands import Command, plain
from voxtrail_analytics.battery.interview.draft import MAX_MISSES, Draft
from voxtrail_analytics.battery.interview.reply import Segment, Then, pause, stimuli
from voxtrail_analytics.battery.interview.state import Answered, Closed, Mode, Outcome, Step
from voxtrail_analytics.battery.scoring import Answer, Context, Ending, Turn

# Far more than the slowest speaker needs; it ends a television's monologue.
MAX_TURNS_A_PART = 40
# With less than this left of a minute, there is no time to prompt and hear another word.
LAST_SECONDS = 3

FINISHED = (
    "That's everything, thank you. I don't give results. "
    "Your study team can talk them through with you."
)
PRACTICE_FINISHED = "That's the end of the practice, thank you. The real thing works the same way."
# Chosen by position alone, so that none can be taken for a verdict on the answer.
THANKS = ("Thank you.", "All right.", "Okay.")
GO_ON = ("Go on.", "More?")
NEEDS_THE_LIST = (Kind.DELAYED_RECALL, Kind.RECOGNITION)
ENDS_WHEN_THEY_SAY = (Kind.LEARNING, Kind.DELAYED_RECALL, Kind.PROCEDURE, Kind.OPEN)


def in_hand(draft: Draft) -> tuple[Item, Part]:
    item = draft.battery.items[draft.state.item]
    return item, draft.battery.parts(item.number, draft.state.form)[draft.state.part]


def ask(draft: Draft, *, with_instruction: bool = False) -> Step:
    """Put the part in hand for the first time, or end the interview if there is none."""
    state = draft.state
    while state.list_stale and _items_left(draft) and in_hand(draft)[0].kind in NEEDS_THE_LIST:
        # Recall after a long break would look like forgetting.
        close_item(draft, Ending.INTERRUPTED)
    if not _items_left(draft):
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
    if _time_is_up(draft):
        return _end_part(draft, Ending.ANSWERED)
    if state.follow_up and item.kind is Kind.DATE:
        draft.say(state.follow_up)
        return listen(draft)

    begun = bool(_said(draft))
    replay = item.replay is Replay.ALL or (item.replay is Replay.ONCE and not state.replayed)
    state.replayed |= replay and item.replay is Replay.ONCE
    _say_question(draft, instruction=True, stimulus=replay, cue=not begun and not item.time_limit)
    if part.stimulus and not replay:
        draft.say(f"I can't say {_stimulus_name(item)} again, so just tell me what you can.")
        if state.not_heard and draft.by_voice:
            draft.say("If you didn't hear, say: skip. It won't count against you.")
    elif begun and item.gathers:
        draft.say("Carry on from where you were.")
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
    elif _said(draft) and item.gathers:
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
        may_get_no=item.kind is Kind.RECOGNITION or (item.gathers and bool(_said(draft))),
    )


def is_an_answer(draft: Draft, words: str, command: Command) -> bool:
    """Whether words that are a command elsewhere answer this particular question."""
    item, part = in_hand(draft)
    word = plain(words)
    if item.kind is Kind.RECOGNITION:
        return word != "okay" and command in (Command.YES, Command.NO)
    if item.kind is Kind.LETTER and command is not Command.STOP:
        return " " not in word and word.startswith(part.answers[0])  # "finished"
    return item.kind is Kind.SIMILARITIES and word == "nothing"


def hear(draft: Draft, words: str, command: Command | None) -> Step:
    state = draft.state
    item, part = in_hand(draft)
    if command in (Command.REPEAT, Command.PARDON):
        state.count("repeats_asked")
        if command is Command.PARDON and part.stimulus and item.replay is Replay.INSTRUCTION:
            state.not_heard = True
            state.note(f"item_{item.number}_not_heard", True)
        return ask_again(draft)
    if state.deadline and state.mode is Mode.PAIRED:
        # The recorder has the answer. What Alexa caught after the tone is no part of it.
        return _end_part(draft, Ending.SKIPPED if command is Command.SKIP else Ending.ANSWERED)
    if not draft.by_voice and command in (Command.DONE, Command.NEXT):
        return _end_part(draft, Ending.ANSWERED)

    begun = bool(_said(draft))
    match command:
        case None if plain(words):
            return _take(draft, words)
        case Command.SKIP | Command.NEXT:
            return _end_part(draft, Ending.ANSWERED if begun else Ending.SKIPPED)
        case Command.DONT_KNOW:
            return _give_up(draft, words)
        case Command.DONE | Command.NO if item.gathers:
            return _give_up(draft, words)
        case Command.DONE | Command.NO if begun:
            return _end_part(draft, Ending.ANSWERED)
        case Command.YES:
            return wait(draft, "Go ahead.")
    return _missed(draft)


def wait(draft: Draft, words: str = "Take your time.") -> Step:
    if _time_is_up(draft):
        return _end_part(draft, Ending.ANSWERED)
    draft.say(GO_ON[0] if draft.state.deadline else words)
    return listen(draft)


def leave(draft: Draft, why: Ending) -> None:
    """Nobody is listening any more. Close what cannot fairly be taken up again."""
    state = draft.state
    if not state.part_asked:
        return
    item, part = in_hand(draft)
    begun, silent = bool(_said(draft)), why is Ending.NO_INPUT
    state.silences += silent
    if state.deadline and state.mode is not Mode.LIVE:
        _close_part(draft, Ending.ANSWERED if silent or _time_is_up(draft) else why)
    elif state.deadline:
        if _time_is_up(draft) or state.silences > 1:
            _close_part(draft, why if silent or not begun else Ending.ANSWERED)
    elif begun and silent and item.kind in ENDS_WHEN_THEY_SAY:
        _close_part(draft, Ending.ANSWERED)
    elif state.silences > 1 or (_heard_once(item, part) and not (begun and item.gathers)):
        # Digits or words cannot be held across a break, and must not be said again.
        _close_part(draft, why)


def come_back(draft: Draft, why: Ending) -> Step:
    """Take up the part that `leave` left open, or put the next."""
    state = draft.state
    kind = in_hand(draft)[0].kind
    if state.list_stale and state.part_asked and kind in (Kind.LEARNING, *NEEDS_THE_LIST):
        close_item(draft, why)
    elif _time_is_up(draft):
        _close_part(draft, why)
    elif kind is Kind.LEARNING and _said(draft):
        draft.say("You were telling me the words from the list.", "Any others?")
        return listen(draft)
    return ask_again(draft)


def close_item(draft: Draft, ending: Ending) -> None:
    state = draft.state
    item = draft.battery.items[state.item]
    draft.effects.append(Closed(item.number, ending, state.replayed, state.asked_at))
    _clear_part(draft)
    state.item, state.part, state.turns, state.asked_at = state.item + 1, 0, (), None
    state.ending, state.replayed = Ending.ANSWERED, False


def finish(draft: Draft) -> Step:
    return draft.end(Outcome.COMPLETE, PRACTICE_FINISHED if draft.state.practice else FINISHED)


def _take(draft: Draft, words: str) -> Step:
    """Add the words to the answer, then ask for the rest of it or move on."""
    state = draft.state
    item, part = in_hand(draft)
    state.turns += ((part.number, words),)
    state.misses = 0
    draft.effects.append(Answered(item.number, part.number))
    count = len(_said(draft))
    if not draft.by_voice or count >= MAX_TURNS_A_PART or _time_is_up(draft):
        return _end_part(draft, Ending.ANSWERED)
    if state.deadline:
        state.note(f"item_{item.number}_turns", count)
        draft.say(GO_ON[(count - 1) % len(GO_ON)])
        return listen(draft)

    answer = Answer(item.number, tuple(Turn(said, number) for number, said in state.turns))
    more = scoring.follow_up(draft.battery, answer, Context(state.form, locale=state.locale))
    if more is None:
        return _end_part(draft, Ending.ANSWERED)
    state.follow_up = more.prompt
    draft.say(more.prompt)
    return listen(draft)


def _give_up(draft: Draft, words: str) -> Step:
    state = draft.state
    item, _ = in_hand(draft)
    begun = bool(_said(draft))
    if state.deadline and draft.by_voice and not state.nudged and not _time_is_up(draft):
        state.nudged = True
        draft.say(
            "There's still time. Any at all?" if not begun else "There's still time. Any more?"
        )
        return listen(draft)
    if state.not_heard and not begun:
        return _end_part(draft, Ending.NO_INPUT)
    if item.gathers:
        return _end_part(draft, Ending.ANSWERED if begun else Ending.DONT_KNOW)
    # Here it answers one part, or one follow-up, and the scorer must see which.
    return _take(draft, words)


def _missed(draft: Draft) -> Step:
    """There was speech, but no answer came through. That is never a wrong answer."""
    state = draft.state
    if state.deadline:
        return wait(draft)
    state.misses += 1
    if state.misses >= MAX_MISSES:
        draft.say("I'm having trouble hearing, so let's leave that one.")
        _close_part(draft, Ending.NO_INPUT)
        return ask(draft)
    draft.say("Sorry, I missed that. Please say your answer again.")
    return listen(draft)


def _end_part(draft: Draft, ending: Ending) -> Step:
    state = draft.state
    item, _ = in_hand(draft)
    position, timed_out = state.item, _time_is_up(draft) and state.mode is not Mode.PAIRED
    if timed_out and state.mode is Mode.LIVE and not _said(draft):
        ending = Ending.NO_INPUT
    _close_part(draft, ending)
    if timed_out:
        draft.say("That's the time.")
    if state.item == position:
        draft.say("" if item.kind is Kind.RECOGNITION else "Here's the next one.")
    elif _items_left(draft):
        draft.say(THANKS[position % len(THANKS)] if ending is Ending.ANSWERED else "That's fine.")
    return ask(draft)


def _close_part(draft: Draft, ending: Ending) -> None:
    state = draft.state
    item, _ = in_hand(draft)
    twice_skipped = ending is state.ending is Ending.SKIPPED and not state.turns
    if state.ending is Ending.ANSWERED:
        state.ending = ending
    parts = draft.battery.parts(item.number, state.form)
    if state.part + 1 == len(parts) or (twice_skipped and draft.by_voice):
        close_item(draft, state.ending)
    else:
        _clear_part(draft)
        state.part += 1


def _clear_part(draft: Draft) -> None:
    state = draft.state
    state.part_asked = state.not_heard = state.nudged = False
    state.misses = state.silences = 0
    state.follow_up, state.deadline = "", None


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


def _heard_once(item: Item, part: Part) -> bool:
    return bool(part.stimulus) and item.replay is Replay.INSTRUCTION


def _said(draft: Draft) -> list[str]:
    return [words for number, words in draft.state.turns if number == draft.state.part + 1]


def _items_left(draft: Draft) -> bool:
    return draft.state.item < len(draft.battery.items)


def _time_is_up(draft: Draft) -> bool:
    deadline = draft.state.deadline
    return deadline is not None and draft.at + timedelta(seconds=LAST_SECONDS) >= deadline
