"""Scores one answer: finds each part's words, runs the item's scorer on them, and adds up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from voxtrail_analytics.battery.definition import Battery, Item, Kind, Part
from voxtrail_analytics.battery.scoring import (
    digits,
    fluency,
    meaning,
    numbers,
    orientation,
    recall,
    repetition,
    runs,
)
from voxtrail_analytics.battery.scoring.task import GO_ON, Outcome, Task
from voxtrail_analytics.battery.scoring.tokens import Token, credits, drop_echoes, hear, words_of
from voxtrail_analytics.battery.scoring.types import (
    Answer,
    Context,
    Ending,
    Flag,
    FollowUp,
    Score,
    Status,
)
from voxtrail_analytics.battery.scoring.vocabulary import Aside

MAX_CHARACTERS = 20_000  # about twenty minutes of talk


def _score_open(task: Task) -> Outcome:
    review = "This item has no score."
    return Outcome(
        status=Status.INVALID, review=review, follow_up=GO_ON if task.still_going else None
    )


_SCORERS: dict[Kind, Callable[[Task], Outcome]] = {
    Kind.DATE: orientation.score_date,
    Kind.LEARNING: recall.score_recall,
    Kind.COUNTING: runs.score_counting,
    Kind.DIGITS_FORWARD: digits.score_digits,
    Kind.DIGITS_BACKWARD: digits.score_digits,
    Kind.SEVENS: runs.score_sevens,
    Kind.PHRASE: repetition.score_phrase,
    Kind.SENTENCE: repetition.score_sentence,
    Kind.NAMING: meaning.score_naming,
    Kind.SIMILARITIES: meaning.score_similarity,
    Kind.DELAYED_RECALL: recall.score_recall,
    Kind.RECOGNITION: recall.score_probe,
    Kind.ANIMALS: fluency.score_animals,
    Kind.LETTER: fluency.score_letter,
    Kind.PROCEDURE: meaning.score_procedure,
    Kind.OPEN: _score_open,
}
_DIGITS = (Kind.DIGITS_FORWARD, Kind.DIGITS_BACKWARD)
_LISTS = (Kind.LEARNING, Kind.DELAYED_RECALL, Kind.ANIMALS, Kind.LETTER, Kind.PROCEDURE)


class _UnscorableError(Exception):
    """What the item needs is not known."""


@dataclass
class _Sitting:
    """An answer's words, and how each part that was reached came out."""

    parts: Sequence[Part]
    tokens: list[Token]
    outcomes: dict[int, tuple[Task, Outcome]]
    doubt: str = ""


def score_answer(battery: Battery, answer: Answer, context: Context) -> Score:
    """Never raises, whatever was said. `InputError` only for an item that the battery lacks.

    Of an item with several parts, only those that were answered count, towards both `value` and
    `maximum`; the score is then flagged `incomplete`.
    """
    item = battery.item(answer.item)
    try:
        sitting = _sit(battery, item, answer, context)
    except _UnscorableError as error:
        if any(turn.text.strip() for turn in answer.turns):
            return Score(None, item.maximum, Status.INVALID, review=str(error))
        status = _without_words([], answer.ending)
        return Score(0 if status is Status.DONT_KNOW else None, item.maximum, status)
    return _add_up(item, answer, sitting)


def follow_up(battery: Battery, answer: Answer, context: Context) -> FollowUp | None:
    """What an examiner would still ask about the part last spoken to, if anything.

    It follows from the turns alone, so each reply must be a turn, and a silence an empty one.
    """
    if not answer.turns:
        return None
    number = answer.turns[-1].part
    latest = replace(answer, turns=tuple(turn for turn in answer.turns if turn.part == number))
    try:
        outcomes = _sit(battery, battery.item(answer.item), latest, context).outcomes
    except _UnscorableError:
        return None
    wanted = outcomes[max(outcomes)][1].follow_up if outcomes else None
    return replace(wanted, part=number) if wanted else None


@lru_cache(maxsize=512)
def _never_asides(item: Item, parts: tuple[Part, ...]) -> frozenset[tuple[str, ...]]:
    if item.kind is Kind.RECOGNITION:
        return recall.VERDICT_PHRASES
    terms = [term for part in parts for term in part.answers]
    if item.kind in (Kind.PHRASE, Kind.SENTENCE):
        return frozenset((word,) for term in terms for word in words_of(term))
    return frozenset(map(words_of, terms))


def _sit(battery: Battery, item: Item, answer: Answer, context: Context) -> _Sitting:
    if item.needs_form and context.form not in battery.forms:
        raise _UnscorableError("The form is not known.")
    if sum(len(turn.text) + 1 for turn in answer.turns) > MAX_CHARACTERS:
        raise _UnscorableError(f"The answer is longer than {MAX_CHARACTERS:,} characters.")
    parts = battery.parts(item.number, context.form)
    if stray := [
        t.part for t in answer.turns if t.part is not None and not 1 <= t.part <= len(parts)
    ]:
        raise _UnscorableError(f"Item {item.number} has no part {stray[0]}.")

    keep = _never_asides(item, parts)
    turns = hear(answer.turns, keep)
    prompts = (item.instruction, item.cue, *(part.prompt for part in parts))
    if item.kind is not Kind.RECOGNITION:  # there "it was on the list" is an answer
        # So may be the example in the instruction for digits: "say 8, 3".
        length = 5 if item.kind in _DIGITS else 3
        drop_echoes([token for turn in turns for token in turn], prompts, length, keep)
    if item.expect in ("numbers", "date"):
        for turn in turns:
            numbers.drop_numbers_in_passing(turn)
    owners = [1 if len(parts) == 1 else turn.part for turn in answer.turns]
    unplaced = [index for index, owner in enumerate(owners) if owner is None]
    doubt = ""
    if len(unplaced) == len(owners) == len(parts):
        owners = [part.number for part in parts]
    elif unplaced:
        loose = [token for index in unplaced for token in turns[index]]
        doubt = _split(battery, item, loose, parts) if loose else ""
        for index in unplaced:
            turns[index] = [token for token in loose if token.turn == index]
    for turn, owner in zip(turns, owners, strict=True):
        for token in turn if owner else ():
            token.part = owner

    at = next((turn.at for turn in answer.turns if turn.at), context.answered_at)
    outcomes = {}
    for part in parts:
        own = [
            said
            for turn, owner in zip(turns, owners, strict=True)
            if (said := [t for t in turn if t.part == part.number]) or owner == part.number
        ]
        if own:
            task = Task(battery, item, part, context, own, answer.ending, at)
            outcome = _SCORERS[item.kind](task)
            if not outcome.points and any(t.reason is Aside.NOT_HEARD for t in own[-1]):
                outcome = Outcome(follow_up=outcome.follow_up)  # the rest is talk, not a try
            outcomes[part.number] = task, outcome
    return _Sitting(parts, [token for turn in turns for token in turn], outcomes, doubt)


def _split(battery: Battery, item: Item, tokens: list[Token], parts: Sequence[Part]) -> str:
    if item.kind in _DIGITS:
        return digits.split_digits(tokens, parts)
    if item.kind is Kind.RECOGNITION:
        return recall.split_probes(tokens, parts)
    return meaning.split_by_meaning(battery, tokens, parts)


def _without_words(tokens: Sequence[Token], ending: Ending) -> Status:
    """The status of a part to which no answer was given."""
    reasons = {token.reason for token in tokens}
    if Aside.NOT_HEARD in reasons:
        return Status.NO_INPUT
    if Aside.DONT_KNOW in reasons or ending is Ending.DONT_KNOW:
        return Status.DONT_KNOW
    if Aside.SKIP in reasons:
        return Status.SKIPPED
    if ending is not Ending.ANSWERED:
        return Status(ending.value)
    silent = reasons <= {Aside.FILLER, Aside.WAKE_WORD, Aside.NOTE, Aside.COMMAND}
    return Status.NO_INPUT if silent else Status.UNPARSEABLE


def _add_up(item: Item, answer: Answer, sitting: _Sitting) -> Score:
    statuses: list[Status] = []
    points: float = 0
    measures: dict[str, float | None] = {}
    flags = [Flag.REPLAYED] if answer.replayed else []
    reviews = [sitting.doubt]
    for number, (task, outcome) in sitting.outcomes.items():
        # The ending speaks only for the last part reached.
        ending = answer.ending if number == max(sitting.outcomes) else Ending.ANSWERED
        status = (
            Status.SCORED if outcome.points is not None else _without_words(task.tokens, ending)
        )
        statuses.append(outcome.status or status)
        points += outcome.points or 0
        flags += outcome.flags
        reviews.append(outcome.review)
        if statuses[-1] in (Status.SCORED, Status.DONT_KNOW, Status.NEEDS_REVIEW):
            for name, value in outcome.measures.items():
                so_far = measures.get(name)
                measures[name] = value if so_far is None else so_far + (value or 0)
    if not statuses or (answer.ending is Ending.DONT_KNOW and len(statuses) < len(sitting.parts)):
        unreached = len(sitting.parts) - max(sitting.outcomes, default=0)
        statuses += [_without_words(sitting.tokens, answer.ending)] * unreached
    if sitting.doubt:
        statuses = [Status.NEEDS_REVIEW] * len(sitting.parts)

    counted = sum(s in (Status.SCORED, Status.DONT_KNOW, Status.NEEDS_REVIEW) for s in statuses)
    first = (Status.INVALID, Status.NEEDS_REVIEW, Status.SCORED, Status.DONT_KNOW)
    status = next((s for s in first if s in statuses), statuses[-1])
    maximum = item.maximum
    if 0 < counted < len(sitting.parts) and maximum is not None:
        maximum = maximum * counted // len(sitting.parts)
        flags.append(Flag.INCOMPLETE)
    if counted and answer.ending is Ending.INTERRUPTED and item.kind in _LISTS:
        flags.append(Flag.INCOMPLETE)
    if measures.get("corrections"):
        flags.append(Flag.SELF_CORRECTED)
    if "hits" in measures:
        measures["discrimination"] = (measures["hits"] or 0) - (measures["false_alarms"] or 0)
        yes = measures.pop("yes")
        if statuses.count(Status.SCORED) == len(sitting.parts) and yes in (0, len(sitting.parts)):
            flags.append(Flag.ALL_YES if yes else Flag.ALL_NO)
    if status not in (Status.SCORED, Status.NEEDS_REVIEW):
        for token in sitting.tokens:
            token.credit = 0
    return Score(
        value=points if status in (Status.SCORED, Status.DONT_KNOW) else None,
        maximum=maximum,
        status=status,
        words=credits(sitting.tokens),
        measures=measures,
        flags=tuple(dict.fromkeys(flags)),
        review=" ".join(filter(None, reviews)),
        suggested=points if status is Status.NEEDS_REVIEW else None,
    )
