"""Gathers an item's answer, over as many turns as it takes."""

from voxtrail_analytics.battery.definition import Kind
from voxtrail_analytics.battery.interview.asking import ask, ask_again, listen, move_on
from voxtrail_analytics.battery.interview.commands import Command, plain
from voxtrail_analytics.battery.interview.draft import MAX_MISSES, Draft
from voxtrail_analytics.battery.interview.place import (
    close_part,
    heard_once,
    in_hand,
    said_so_far,
    time_is_up,
)
from voxtrail_analytics.battery.interview.state import Answered, Mode, Step
from voxtrail_analytics.battery.scoring import (
    Answer,
    Context,
    Ending,
    Status,
    Turn,
    follow_up,
    score_answer,
)

# Far more than the slowest speaker needs; it ends a television's monologue.
MAX_TURNS_A_PART = 40
GO_ON = ("Go on.", "More?")
GO_ON_OR_END = "Go on, or say: that's all."
ANY_MORE = ("Any others?", "Any more?")
OWN_WORDS = (Kind.NAMING, Kind.SIMILARITIES)
RECALL = (Kind.LEARNING, Kind.DELAYED_RECALL)
DANGLING = ("a", "an", "the", "and", "of", "both", "its", "theyre", "um", "uh")
CORRECTIONS = frozenset(["no", "nope", "sorry", "wait"])
AROUND_A_CORRECTION = CORRECTIONS | {"oh", "um", "uh", "im", "dear"}
# These come first even when said in one breath with an answer.
NOT_NOW = (Command.PARDON, Command.REPEAT, Command.SLOWER, Command.HELP)
# "I don't know" is followed by the other parts of the date, or by a request to guess.
ASKED_TWICE = (Kind.DATE, Kind.RECOGNITION)


def is_an_answer(draft: Draft, words: str, command: Command) -> bool:
    """Whether words that are a command elsewhere answer this particular question."""
    item, part = in_hand(draft)
    word = plain(words)
    if item.kind is Kind.RECOGNITION:
        # "Yes, next one" and "I'm not sure, no" both hold an answer.
        plainly = not {"yes", "yeah", "yep", "yup", "no", "nope"}.isdisjoint(word.split())
        bare = word != "okay" and command in (Command.YES, Command.NO)
        return bare or (plainly and command not in NOT_NOW)
    if item.kind is Kind.PROCEDURE and command is Command.NEXT:
        return word.split()[-1] == "next"  # the next step, with a pause for thought
    if item.kind is Kind.LETTER and command is not Command.STOP:
        return " " not in word and word.startswith(part.answers[0])  # "finished"
    if item.expect == "numbers" and _corrects(words):
        # Part way through a run, it takes back the last number. Said twice, it is a command.
        return any(not _corrects(last) for last in said_so_far(draft)[-1:])
    return item.kind is Kind.SIMILARITIES and word == "nothing"


def _corrects(words: str) -> bool:
    said = set(plain(words).split())
    return said <= AROUND_A_CORRECTION and not said.isdisjoint(CORRECTIONS)


def hear(draft: Draft, words: str, command: Command | None) -> Step:
    state = draft.state
    item, part = in_hand(draft)
    if command in (Command.REPEAT, Command.PARDON):
        state.count("repeats_asked")
        if command is Command.PARDON and heard_once(item, part) and not _answered(draft):
            state.not_heard = True
            state.note(f"item_{item.number}_not_heard", True)
        return ask_again(draft)
    if state.deadline and state.mode is Mode.PAIRED:
        # The recorder has the answer. What Alexa caught after the tone is no part of it.
        return move_on(draft, Ending.SKIPPED if command is Command.SKIP else Ending.ANSWERED)
    if not draft.by_voice and command in (Command.DONE, Command.NEXT):
        return move_on(draft, Ending.ANSWERED)

    match command:
        case None if plain(words):
            return _take(draft, words)
        case Command.SKIP | Command.NEXT:
            # Parts of the date that were skipped are missing, not wrong.
            whole = _answered(draft) and item.kind is not Kind.DATE
            return move_on(draft, Ending.ANSWERED if whole else Ending.SKIPPED)
        case Command.DONT_KNOW:
            return _give_up(draft, words, command)
        case Command.DONE | Command.NO if item.gathers or (item.kind is Kind.DATE and state.turns):
            return _give_up(draft, words, command)
        case Command.DONE | Command.NO if said_so_far(draft):
            return move_on(draft, Ending.ANSWERED)
        case Command.YES:
            return wait(draft, "Go ahead.")
    return _missed(draft)


def wait(draft: Draft, words: str = "Take your time.") -> Step:
    if time_is_up(draft):
        return move_on(draft, Ending.ANSWERED)
    draft.say(GO_ON[0] if draft.state.deadline else words)
    return listen(draft)


def _take(draft: Draft, words: str, command: Command | None = None) -> Step:
    """Add the words to the answer, then ask for the rest of it or move on."""
    state = draft.state
    item, part = in_hand(draft)
    state.turns += ((part.number, words),)
    state.misses = 0
    draft.effects.append(Answered(item.number, part.number))
    count = len(said_so_far(draft))
    if not draft.by_voice or count >= MAX_TURNS_A_PART or time_is_up(draft):
        return move_on(draft, Ending.ANSWERED)
    if state.deadline:
        state.note(f"item_{item.number}_turns", count)
        draft.say(GO_ON[(count - 1) % len(GO_ON)])
        return listen(draft)

    state.follow_up = _what_else(draft) if command is None or item.kind in ASKED_TWICE else ""
    if not state.follow_up:
        return move_on(draft, Ending.ANSWERED)
    draft.say(state.follow_up)
    return listen(draft)


def _what_else(draft: Draft) -> str:
    """What an examiner would still ask. It never depends on whether the answer is right."""
    item, _ = in_hand(draft)
    said = said_so_far(draft)
    if item.kind in (Kind.PROCEDURE, Kind.OPEN):
        return "Anything else?" if len(said) % 2 else GO_ON_OR_END
    if item.expect == "numbers" and _corrects(said[-1]):
        return "Go ahead."
    if more := follow_up(draft.battery, *_so_far(draft)):
        if more.key in ("more", "continue") and item.expect == "words":
            if not _answered(draft):
                return "Tell me any that you can."
            return ANY_MORE[(len(said) - 1) % len(ANY_MORE)]
        first_time = more.key == "continue" and len(said) == 1
        return GO_ON_OR_END if first_time and not item.gathers else more.prompt
    if item.kind is Kind.RECOGNITION or len(said) >= MAX_MISSES:
        return ""
    # "Well, they're both", and then a pause for thought, which the microphone took for the end.
    if item.kind in OWN_WORDS and plain(said[-1]).split()[-1] in DANGLING:
        return "Go on."
    silent = (Status.NO_INPUT, Status.UNPARSEABLE)
    return "Go on." if score_answer(draft.battery, *_so_far(draft)).status in silent else ""


def _so_far(draft: Draft) -> tuple[Answer, Context]:
    item, part = in_hand(draft)
    turns = tuple(Turn(words, part.number) for words in said_so_far(draft))
    return Answer(item.number, turns), Context(draft.state.form, locale=draft.state.locale)


def _answered(draft: Draft) -> bool:
    """Whether anything said to this part is a try at it, right or wrong, and not only talk."""
    status = score_answer(draft.battery, *_so_far(draft)).status
    return status not in (Status.NO_INPUT, Status.UNPARSEABLE, Status.DONT_KNOW, Status.SKIPPED)


def _give_up(draft: Draft, words: str, command: Command) -> Step:
    state = draft.state
    item, _ = in_hand(draft)
    begun = _answered(draft)
    if state.deadline and draft.by_voice and not state.nudged and not time_is_up(draft):
        state.nudged = True
        draft.say(
            "There's still time. Any at all?" if not begun else "There's still time. Any more?"
        )
        return listen(draft)
    if state.not_heard and not begun:
        return move_on(draft, Ending.NO_INPUT)
    if item.kind is Kind.DATE or len(draft.battery.parts(item.number, state.form)) > 1:
        # Here it answers one part, or one follow-up, and the scorer must see which.
        return _take(draft, words, Command.DONT_KNOW)
    if command is not Command.DONT_KNOW and item.kind not in RECALL:
        begun = bool(said_so_far(draft))  # "that's all" may follow an answer that came out garbled
    return move_on(draft, Ending.ANSWERED if begun else Ending.DONT_KNOW)


def _missed(draft: Draft) -> Step:
    """There was speech, but no answer came through. That is never a wrong answer."""
    state = draft.state
    if state.deadline:
        return wait(draft)
    state.misses += 1
    if state.misses >= MAX_MISSES:
        draft.say("I'm having trouble hearing, so let's leave that one.")
        close_part(draft, Ending.NO_INPUT)
        return ask(draft)
    closed_question = in_hand(draft)[0].kind is Kind.RECOGNITION
    draft.say("Sorry, I missed that.", "Yes or no?" if closed_question else "Please say it again.")
    return listen(draft)
