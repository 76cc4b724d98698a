"""The step function, and what can happen at any point: distress, leaving and coming back."""

from datetime import timedelta

from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.battery.interview import answering, asking, breaks, checks, place
from voxtrail_analytics.battery.interview.commands import (
    Command,
    confirms_withdrawal,
    find_command,
    yes_or_no,
)
from voxtrail_analytics.battery.interview.distress import distress_reply, find_distress
from voxtrail_analytics.battery.interview.draft import MAX_MISSES, Draft
from voxtrail_analytics.battery.interview.reply import Segment, Then
from voxtrail_analytics.battery.interview.state import Alarm, Event, Outcome, Stage, State, Step
from voxtrail_analytics.battery.scoring import Ending

# After a longer break than this the word list is spent, and its recall is not asked for.
LONG_BREAK = timedelta(minutes=10)

CONFIRM_WITHDRAWAL = "Do you want to leave the study altogether, and have no more of these visits?"
WITHDRAWN = (
    "All right. You have left the study, and I'll let your study team know. "
    "Thank you for taking part. Goodbye."
)
ASIDES = {
    Command.HELP: "You can say: repeat, skip, I don't know, slower, pause, or stop.",
    Command.SLOWER: "Of course. I'll slow down.",
    Command.FASTER: "All right. Back to my usual pace.",
    Command.WEARY: "That's all right. Some are meant to be hard. You can skip, pause, or stop.",
    Command.FEEDBACK: "I don't say how anyone is doing. Just give it your best try.",
}


def step(battery: Battery, state: State, event: Event) -> Step:
    """What follows from one event. It reads no clock, and changes nothing that it is given."""
    draft = Draft(battery.practice if state.practice else battery, state.model_copy(), event.at)
    present = event.kind in ("opened", "said")
    if present and state.list_heard and state.last_at and event.at - state.last_at > LONG_BREAK:
        draft.state.list_stale = True
        draft.state.note("long_break", True)
    result = _respond(draft, event)
    if present:
        result.state.last_at = event.at
    return result


def _respond(draft: Draft, event: Event) -> Step:
    state = draft.state
    if distress := find_distress(event.text):
        draft.effects.append(Alarm(distress))
        _leave(draft, Ending.INTERRUPTED)
        draft.segments = distress_reply(distress, state.emergency_number, state.crisis_line)
        return draft.reply(Then.HALT, display=f"If you need help, call {state.emergency_number}.")
    if state.stage is Stage.OVER:
        draft.say("We have finished for today. Goodbye.")
        return draft.reply(Then.END)
    if event.kind == "abandoned":
        return _close(draft, Outcome.ABANDONED)
    if event.kind in ("silent", "dropped"):
        _leave(draft, Ending.NO_INPUT if event.kind == "silent" else Ending.INTERRUPTED)
        return draft.reply(Then.END if state.outcome else Then.WAIT)
    if state.last_at is None:
        state.away = None
        return checks.welcome(draft)

    command = find_command(event.text)
    confirmed = state.leaving and confirms_withdrawal(event.text)  # "yes, I want to stop"
    if command in (Command.STOP, Command.PAUSE) and not confirmed:
        return _stop(draft, command)
    if command is Command.WITHDRAW and not state.leaving:
        state.leaving, state.misses = True, 0
        return draft.ask_yes_or_no(CONFIRM_WITHDRAWAL)
    if state.leaving and event.kind == "said":
        return _confirm_withdrawal(draft, event.text, command)
    if event.kind == "opened" or state.away:
        return _come_back(draft)
    return _hear(draft, event.text, command)


def _hear(draft: Draft, words: str, command: Command | None) -> Step:
    state = draft.state
    on_item = state.stage is Stage.QUESTIONS
    if command and on_item and answering.is_an_answer(draft, words, command):
        command = None
    if command is Command.WEARY and not on_item and yes_or_no(words) is not None:
        command = None  # "Have you been unwell?" "No, I'm just tired."
    if command is Command.WAIT:
        return answering.wait(draft) if on_item else checks.wait(draft)
    if command is Command.PARDON and state.count("pardons") > 1:
        state.slow = True
    if command in ASIDES:
        if command in (Command.SLOWER, Command.FASTER):
            state.slow = command is Command.SLOWER
        draft.say(ASIDES[command])
        if command is Command.HELP:
            draft.say("In an emergency, call")
            draft.segments.append(Segment("phone", state.emergency_number))
            draft.say("yourself, as I can't.")
        draft.breathe()
        if not on_item:
            return checks.ask(draft)
        wants_question = command in (Command.HELP, Command.SLOWER)
        return asking.ask_again(draft) if wants_question else asking.invite(draft)
    return (answering.hear if on_item else checks.hear)(draft, words, command)


def _stop(draft: Draft, command: Command) -> Step:
    _leave(draft, Ending.INTERRUPTED)
    if draft.state.outcome:
        return draft.reply(Then.END)
    draft.say("Of course. Take a break." if command is Command.PAUSE else "All right, let's stop.")
    if draft.state.stage is Stage.QUESTIONS and not draft.state.practice:
        draft.say("I've kept your place. If you'd like to finish, it's best within ten minutes.")
    return draft.reply(Then.WAIT, display="Paused")


def _leave(draft: Draft, why: Ending) -> None:
    state = draft.state
    state.leaving = False
    if state.away or state.stage is Stage.OVER:
        return
    state.away = why
    if state.stage is Stage.QUESTIONS:
        breaks.leave(draft, why)
        if not place.items_left(draft):
            asking.finish(draft)


def _come_back(draft: Draft) -> Step:
    state = draft.state
    if not state.away:
        # The channel never said that it had stopped listening, so all that is known is that the
        # participant was there at the last turn.
        now, draft.at = draft.at, state.last_at or draft.at
        _leave(draft, Ending.INTERRUPTED)
        draft.at = now
    if state.outcome:
        return draft.reply(Then.END)
    why, state.away, state.leaving = state.away or Ending.INTERRUPTED, None, False
    if state.stage is Stage.WILLING:
        return checks.welcome(draft)
    draft.say("Let's pick up where we left off.")
    if state.stage is not Stage.QUESTIONS:
        return checks.ask(draft)
    state.count("interruptions")
    return breaks.come_back(draft, why)


def _confirm_withdrawal(draft: Draft, words: str, command: Command | None) -> Step:
    state, confirmed = draft.state, confirms_withdrawal(words)
    state.misses += command not in (Command.REPEAT, Command.PARDON, Command.WAIT, Command.HELP)
    if confirmed is None and state.misses < MAX_MISSES:
        return draft.ask_yes_or_no(CONFIRM_WITHDRAWAL)
    state.leaving, state.misses = False, 0
    if confirmed:
        return _close(draft, Outcome.WITHDREW, WITHDRAWN)
    draft.say("All right, you're still in the study.")
    return _come_back(draft)


def _close(draft: Draft, outcome: Outcome, farewell: str = "") -> Step:
    """End before the last item. What was said so far is kept."""
    state = draft.state
    if state.asked_at:
        place.close_item(draft, state.away or Ending.INTERRUPTED)
    return draft.end(outcome, farewell)
