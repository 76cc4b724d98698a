"""Counting backwards and serial sevens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import OSA

from voxtrail_analytics.battery.scoring.numbers import (
    CARDINALS,
    Number,
    Piece,
    explain,
    is_number,
    join_tens,
    read_numbers,
    segment,
)
from voxtrail_analytics.battery.scoring.task import (
    CORRECTING,
    GO_ON,
    HEDGED,
    REPLACED,
    RETRACTED,
    WHICH,
    Link,
    Outcome,
    Task,
)
from voxtrail_analytics.battery.scoring.tokens import Token, live, mark
from voxtrail_analytics.battery.scoring.types import Ending, Flag, Status
from voxtrail_analytics.battery.scoring.vocabulary import Aside

COUNT = list(range(20, 0, -1))
SUBTRACTIONS = 5
MAX_DIGITS = 400  # ten times a whole count; the rest of a longer answer is not read
AGAIN = "said again"
OPERAND = "part of the working"


@dataclass
class Run:
    """One reading of the numbers, scored."""

    pieces: list[Piece]
    verdicts: list[tuple[str, float]]
    points: int = 0
    corrections: int = 0
    errors: int = 0
    given: int = 0
    finished: bool = False
    teen_ty: bool = False
    hedged_last: bool = False

    def drop(self, indexes: Sequence[int], reason: str) -> None:
        for index in indexes:
            self.verdicts[index] = (reason, 0)


def _outcome(
    task: Task, parses: list[list[Piece]], judge: Callable[[list[Piece]], Run]
) -> tuple[Run, Outcome]:
    runs = sorted(map(judge, parses), key=lambda run: run.points)
    run = runs[0]
    explain(run.pieces, run.verdicts)
    outcome = Outcome(
        run.points if run.given else None, {"corrections": run.corrections, "errors": run.errors}
    )
    if run.teen_ty:
        outcome.flags.append(Flag.TEEN_TY)
    if run.points != runs[-1].points:
        one, other = (" ".join(str(piece.value) for piece in r.pieces) for r in (run, runs[-1]))
        outcome.status = Status.NEEDS_REVIEW
        outcome.review = (
            f"The numbers ran together. Were they {one} (score {run.points}) "
            f"or {other} (score {runs[-1].points})?"
        )
    if not run.finished and task.ending is Ending.INTERRUPTED:
        outcome.flags.append(Flag.INCOMPLETE)
    if not run.finished and task.still_going:
        outcome.follow_up = GO_ON
    return run, outcome


def _bounded(numbers: list[Number]) -> list[Number]:
    numbers = [number for number in numbers if number.tokens[-1].word != "thousand"]
    size = 0
    return [number for number in numbers if (size := size + len(number.digits)) <= MAX_DIGITS]


def _teen_for_ty(one: int, other: int) -> bool:
    teen, ty = sorted((one, other))
    return 13 <= teen <= 19 and ty == (teen - 10) * 10


def score_counting(task: Task) -> Outcome:
    numbers = _bounded(read_numbers(task.words))
    # "Twenty one" starts too high, and "ninety" stands for nineteen: nothing else is joined.
    numbers = join_tens(numbers, lambda tens: tens.digits == "20")
    parses = segment(numbers, _counting_cost, lambda value: value <= 20)
    run, outcome = _outcome(task, parses, _judge_counting)
    if Flag.INCOMPLETE in outcome.flags and run.given:
        # All of its points hang on reaching 1, which the speaker had no chance to do.
        outcome.status = Status.INTERRUPTED
    return outcome


def _counting_cost(previous: int | None, value: int) -> int:
    return (0 if previous is None or value == previous - 1 else 5) + (value > 20)


def _judge_counting(pieces: list[Piece]) -> Run:
    run = Run(pieces, [("after the end of the count", 0)] * len(pieces))
    kept: list[int] = []
    turn_start = 0
    for index, piece in enumerate(pieces):
        said = [pieces[i].value for i in kept]
        value, link = piece.value, piece.link
        # A long turn that stops short was cut off, and people then go back a little.
        cut_off = piece.starts_turn and index - turn_start >= 3
        turn_start = index if piece.starts_turn else turn_start
        following = pieces[index + 1].value if index + 1 < len(pieces) else None
        if said[-1:] == [1] and len(said) > 10 and link not in CORRECTING:
            break
        if link is Link.NOT:
            run.drop([index], RETRACTED)
            if said[-1:] == [value]:
                run.drop([kept.pop()], RETRACTED)
                run.corrections += 1
            continue
        if said[-1:] == [value]:
            run.drop([index], AGAIN)
            continue
        # "18, 17, wait, 16" is a pause for thought; "18, 16, wait, 15" is not.
        goes_on = link is Link.SOFT_CORRECTION and said[-1:] == [value + 1]
        goes_back = value in said and following == value - 1
        if said and ((link in CORRECTING and not goes_on) or goes_back):
            undone = [kept.pop()]
            while kept and pieces[kept[-1]].value <= value:
                undone.append(kept.pop())
            sound = said == list(range(said[0], said[0] - len(said), -1))
            forgiven = cut_off and sound and link is None
            run.drop(undone, AGAIN if forgiven else REPLACED)
            run.corrections += not forgiven
        kept.append(index)

    if kept and pieces[kept[-1]].value == 0:
        run.drop([kept.pop()], "a final zero")
        run.finished = True
    said = [pieces[i].value for i in kept]
    wanted = COUNT if said[:1] >= [20] else COUNT[1:]
    run.given = 0 if said == COUNT[:1] else len(said)  # "From twenty?" is a question
    run.errors = OSA.distance(said, wanted)
    run.finished |= said[-1:] == [1]
    run.points = 0 if run.errors > 1 else 1 if run.errors or run.corrections else 2
    expected = wanted[0]
    for index, value in zip(kept, said, strict=True):
        run.verdicts[index] = ("in order" if value == expected else f"{expected} was due", 0)
        run.teen_ty |= _teen_for_ty(value, expected)
        expected = (value if value <= 20 else expected) - 1
    if kept:
        run.verdicts[kept[-1]] = (run.verdicts[kept[-1]][0], run.points)
    return run


_TAKING = frozenset(["minus", "less", "subtract", "subtracting", "take", "away", "another", "by"])


_ADDING = frozenset(["plus", "add"])
_OPERANDS = {name: n for word, n in CARDINALS.items() if 0 < n <= 10 for name in (word, str(n))}


def _drop_operands(tokens: Sequence[Token]) -> None:
    """Before tens are joined, for "80, 7 from that is 73" holds no 87."""
    words = ["", *(token.word for token in tokens), ""]
    taken: list[tuple[int, int]] = []  # where, and how much
    for index, token in enumerate(tokens):
        before, word, after = words[index : index + 3]
        if (word, after) == ("one", "hundred"):
            mark([token], OPERAND)
        elif word == "one" and not is_number(before):
            mark([token], Aside.REMARK)  # "I was never one for sums"
        elif word in _OPERANDS and (
            before in _TAKING | _ADDING
            or (_OPERANDS[word] == 7 and after in ("from", "off", "less"))
        ):
            mark([token], OPERAND)
            taken.append((index, -_OPERANDS[word] if before in _ADDING else _OPERANDS[word]))
    # Seven taken in two steps: the 83 of "minus 10 is 83, plus 3 is 86" is no answer.
    done = 0
    for (start, first), (end, second) in pairwise(taken):
        if first + second == 7 and start >= done:
            mark(tokens[start : end + 1], OPERAND)
            done = end + 1


def score_sevens(task: Task) -> Outcome:
    _drop_operands(task.words)
    numbers = join_tens(_bounded(read_numbers(live(task.words))))
    parses = segment(numbers, _sevens_cost, lambda value: value <= 100)
    run, outcome = _outcome(task, parses, _judge_sevens)
    outcome.measures["subtractions"] = run.given
    if run.hedged_last and task.in_last_turn(numbers[-1].tokens[-1]):
        outcome.follow_up = WHICH
    elif run.given == SUBTRACTIONS and task.still_going:
        # The fifth answer may be "sixty", with its "five" still to come.
        last = numbers[-1]
        if (
            last.is_tens
            and task.in_last_turn(last.tokens[-1])
            and "after" not in last.tokens[0].reason
        ):
            outcome.follow_up = GO_ON
    return outcome


def _sevens_cost(previous: int | None, value: int) -> int:
    """Answers have two digits and fall. How far they fall plays no part."""
    if value in (7, 100) or (previous, value) == (None, 1):
        return 1
    rises = previous is not None and previous not in (1, 7) and value > previous
    return 6 * (value < 10) + 9 * (value > 100) + 3 * rises


def _judge_sevens(pieces: list[Piece]) -> Run:
    run = Run(pieces, [("after the fifth answer", 0)] * len(pieces))
    kept: list[int] = []
    rivals: dict[int, int] = {}  # an answer, and the one that it was offered with
    for index, piece in enumerate(pieces):
        said = [pieces[i].value for i in kept]
        value, link = piece.value, piece.link
        last = said[-1] if said else 100
        next_value = pieces[index + 1].value if index + 1 < len(pieces) else 0
        if kept and kept[-1] in rivals and value in (last, pieces[rivals[kept[-1]]].value):
            run.drop([rivals.pop(kept[-1]), kept.pop()], REPLACED)
        elif link is Link.NOT:
            run.drop([index], RETRACTED)
            if said and value == last:
                run.drop([kept.pop()], RETRACTED)
                run.corrections += 1
            continue
        elif (value == 7 and last > 20) or (value == 1 and not said and next_value > 80):
            run.drop([index], OPERAND)  # "a hundred, ninety-three" is sometimes written 193
            continue
        elif len(kept) >= SUBTRACTIONS and link is None:
            break
        elif value == last:
            run.drop([index], AGAIN if said else OPERAND)
            continue
        elif said and link is Link.OR:
            rivals[index] = kept.pop()
        elif value == 100 or (value in said and link in CORRECTING):
            back = said.index(value) + 1 if value in said else 0
            run.drop(kept[back:], REPLACED)
            run.drop([index], OPERAND)
            run.corrections += 1
            del kept[back:]
            continue
        elif said and link in CORRECTING and (link is Link.CORRECTION or value != last - 7):
            run.drop([kept.pop()], REPLACED)
            run.corrections += 1
        kept.append(index)

    run.drop(list(rivals.values()), HEDGED)
    previous = 100
    for index in kept[:SUBTRACTIONS]:
        value = pieces[index].value
        right = value == previous - 7 and index not in rivals
        reason = f"{previous} minus 7" if right else f"not {previous} minus 7"
        run.verdicts[index] = (HEDGED if index in rivals else reason, int(right))
        run.points += right
        run.teen_ty |= _teen_for_ty(value, previous - 7) or (13 <= value <= 19 and previous > 40)
        previous = value
    run.given = min(len(kept), SUBTRACTIONS)
    run.errors, run.finished = run.given - run.points, run.given == SUBTRACTIONS
    run.hedged_last = bool(kept) and kept[-1] in rivals and kept[-1] == len(pieces) - 1
    return run
