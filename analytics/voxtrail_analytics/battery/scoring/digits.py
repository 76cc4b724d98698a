"""Digits said back, forward or in reverse."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from voxtrail_analytics.battery.definition import Part
from voxtrail_analytics.battery.scoring.numbers import (
    Number,
    is_number,
    join_hundreds,
    join_tens,
    read_numbers,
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
from voxtrail_analytics.battery.scoring.types import Flag, Status
from voxtrail_analytics.battery.scoring.vocabulary import Aside

MAX_DIGITS = 80  # for one transcript of all parts


class Digit(NamedTuple):
    digit: str
    number: Number
    link: Link | None


class Reading(NamedTuple):
    final: list[Digit]
    corrections: int
    hedged: list[Digit]


def _digits(tokens: Sequence[Token]) -> list[Digit]:
    numbers = join_hundreds(join_tens(read_numbers(tokens)))
    hedged_in = None
    for number in numbers:
        if hedged_in is not None and number.tokens[0].turn > hedged_in:  # the reply to "which?"
            number.link, hedged_in = Link.CORRECTION, None
        elif number.link is Link.OR:
            hedged_in = number.tokens[0].turn
    return [
        Digit(digit, number, None if index else number.link)
        for number in numbers
        for index, digit in enumerate(number.digits)
    ]


def _text(digits: Sequence[Digit]) -> str:
    return "".join([digit.digit for digit in digits])


def _read(digits: Sequence[Digit], length: int) -> Reading:
    """The string that the speaker settled on. Of the right answer, only its length is used."""
    starts = [index for index, digit in enumerate(digits) if digit.link or not index]
    said: list[Digit] = []
    hedged: list[Digit] = []
    corrections = 0
    for start, end in zip(starts, [*starts[1:], len(digits)], strict=False):
        run, link = list(digits[start:end]), digits[start].link
        if link is Link.NOT:
            if len(run) < length or (_text(said).endswith(_text(run[:1])) and len(run) != length):
                # "8 5 6, not 6, 9 1 6"
                said = (said[:-1] if _text(said[-1:]) == run[0].digit else said) + run[1:]
            else:
                said = run[length:] or ([] if _text(said) == _text(run) else said)
        elif not said or (link is Link.SOFT_CORRECTION and len(said) + len(run) == length):
            said += run
        else:
            hedged = said + run if link is Link.OR else []
            corrections += link in CORRECTING
            if len(run) >= length or (len(run) > 1 and _text(run[:2]) == _text(said[:2])):
                said = run
            else:
                said = said[: min(len(said) - 1, length - len(run))] + run
    return Reading(_last_try(said, length), corrections, hedged)


def _last_try(said: list[Digit], length: int) -> list[Digit]:
    """People rehearse, or start again, without saying so. The last full string is the answer."""
    extra = len(said) - length
    if extra < 2:
        return said
    if extra >= length - 1 or said[0].digit == said[extra].digit:
        return said[extra:]
    return said[:length] if _text(said[length:]) == _text(said[:extra]) else said


def score_digits(task: Task) -> Outcome:
    wanted = "".join(task.part.answers)
    if "0" in wanted:  # elsewhere "oh" is far likelier to be a sigh
        for before, token in zip(task.tokens, task.tokens[1:], strict=False):
            if token.word in ("oh", "o") and is_number(before.word):
                token.word, token.reason = "0", ""
    digits = _digits([t for t in task.tokens if not isinstance(t.reason, Aside)])
    if not digits:
        return Outcome()
    final, corrections, hedged = _read(digits, len(wanted))
    right = _text(final) == wanted and not hedged
    for digit in digits:
        mark(digit.number.tokens, RETRACTED if digit.link is Link.NOT else REPLACED)
    verdict = "the right string" if right else f"read as {_text(final)}, not {wanted}"
    for digit in hedged or final:
        mark(digit.number.tokens, HEDGED if hedged else verdict)
    if right:
        final[-1].number.tokens[0].credit = 1
    outcome = Outcome(int(right), {"corrections": corrections})
    for teen in range(3, 10):
        if not right and _text(final).replace(f"{teen}0", f"1{teen}") == wanted:
            outcome.flags.append(Flag.TEEN_TY)
    if hedged and task.in_last_turn(hedged[-1].number.tokens[-1]) and len(task.turns) == 1:
        outcome.follow_up = WHICH
    elif len(final) < len(wanted) and task.still_going:
        outcome.follow_up = GO_ON
    elif len(final) < len(wanted) and task.cut_off:
        return Outcome(status=Status.INTERRUPTED)
    return outcome


def split_digits(tokens: list[Token], parts: Sequence[Part]) -> str:
    """Gives each word of one transcript its part. Returns a question if that is in doubt.

    Of all the ways to cut it, the one is taken whose strings are nearest to those that were read
    out, with a price on cutting where the speaker made no pause.
    """
    digits = _digits(live(tokens))
    if len(digits) > MAX_DIGITS:
        return "There are too many digits to tell which belong to which string."
    wanted = ["".join(part.answers) for part in parts]
    plain = _text(digits) if not any(digit.link for digit in digits) else None
    cuts = [0, *(_cut_cost(*pair) for pair in pairwise(digits)), 0]

    @cache
    def best(part: int, start: int) -> tuple[int, frozenset[int], tuple[int, ...]]:
        """The least cost from here on, the points of the ways that tie, and one way's cuts."""
        target = wanted[part]
        options = []
        for end in range(start, len(digits) + 1) if part + 1 < len(parts) else [len(digits)]:
            if plain is not None and end - start < len(target) + 2:
                said = plain[start:end]
            else:
                said = _text(_read(digits[start:end], len(target)).final)
            unread = max(0, end - start - len(said))
            own = 10 * OSA.distance(said, target) + 3 * abs(len(said) - len(target))
            own += 2 * unread + cuts[end]
            cost, points, ends = best(part + 1, end) if part + 1 < len(parts) else (0, {0}, ())
            cost += own if end > start else 6 * len(target)
            options.append((cost, frozenset(p + (said == target) for p in points), (end, *ends)))
        least, _, chosen = min(options, key=lambda option: option[0])
        return least, frozenset().union(*(o[1] for o in options if o[0] == least)), chosen

    _, points, ends = best(0, 0)
    owners: dict[Token, list[tuple[int, str]]] = {}
    for part, start, end in zip(parts, (0, *ends), ends, strict=False):
        for digit in digits[start:end]:
            for token in digit.number.tokens:
                owners.setdefault(token, []).append((part.number, digit.digit))
    _assign(tokens, owners, parts)
    return (
        "It is unclear where one string of digits ends and the next begins."
        if len(points) > 1
        else ""
    )


def _cut_cost(before: Digit, after: Digit) -> int:
    first = after.number.tokens[0]
    if after.link:
        return 6  # "no" more often corrects a string than opens one
    if before.number is after.number:
        return 25
    if first.starts_sentence:
        return -6
    if after.number.apart or min(len(before.number.digits), len(after.number.digits)) > 2:
        return -4
    return 3 if first.after_pause else 12 if "-" in first.gap else 6


def _assign(
    tokens: list[Token], owners: dict[Token, list[tuple[int, str]]], parts: Sequence[Part]
) -> None:
    """A run of digits that spans parts is replaced, in the list, by its pieces."""
    placed: list[Token] = []
    current = parts[0].number
    used = {part for held in owners.values() for part, _ in held}
    for token in tokens:
        held = owners.get(token, [])
        spanned = sorted({part for part, _ in held})
        if len(spanned) > 1 and token.word.isdigit():
            for part in spanned:
                text = "".join(digit for owner, digit in held if owner == part)
                placed.append(Token(text, text, token.turn, " ", part))
        else:
            gives_up = token.reason in (Aside.DONT_KNOW, Aside.SKIP) and not token.continues
            if gives_up and placed and current < len(parts) and current + 1 not in used:
                current += 1
            token.part = spanned[0] if spanned else current
            placed.append(token)
        current = spanned[-1] if spanned else current
    tokens[:] = placed
