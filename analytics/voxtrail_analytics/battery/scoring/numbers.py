"""Numbers, whether they come as words, as digits or run together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from voxtrail_analytics.battery.scoring.task import CORRECTING, CORRECTION, LINKS, Link
from voxtrail_analytics.battery.scoring.tokens import Token, mark, tokenise
from voxtrail_analytics.battery.scoring.vocabulary import Aside

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""

CARDINALS = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {"fourty": 40, "nought": 0, "hundred": 100, "thousand": 1000}
)
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
HOMOPHONES = {"won": 1, "to": 2, "too": 2, "tu": 2, "for": 4, "fore": 4, "ate": 8}
_NOT_A_NUMBER_AFTER = frozenset(
    "have has need going want try trying come comes down back up got get goes brings it me".split()  # noqa: SIM905
)
_BEFORE_A_PRONOUN = frozenset(
    """this that which first last next other another hard tough easy good long missed dropped
    lost forgot""".split()  # noqa: SIM905
)
_COUNTED = frozenset(
    """numbers digits times years week weeks months days minutes seconds oclock kids children
    grandchildren grandkids grade birthday floor""".split()  # noqa: SIM905
)
_WRITTEN_ORDINAL = re.compile(r"(?<=[0-9])(?:st|nd|rd|th)$")
_TIMES = {"double": 2, "triple": 3}


@dataclass(slots=True)
class Number:
    digits: str
    tokens: list[Token]
    written: bool  # in digits, so that the recogniser may have run several numbers together
    link: Link | None = None  # to the number before
    apart: bool = False  # another word stands between it and the number before

    @property
    def is_tens(self) -> bool:
        return len(self.digits) == 2 and self.digits[1] == "0" and self.digits[0] > "1"


def is_number(word: str) -> bool:
    return word in CARDINALS or (word.isascii() and word.isdigit())


def drop_numbers_in_passing(turn: Sequence[Token]) -> None:
    """Sets aside those of "a hard one", "I'm eighty four" and "that's five numbers"."""
    end = 0
    for start, token in enumerate(turn):
        ordinal = token.word in ORDINALS or _WRITTEN_ORDINAL.search(token.word)
        if start < end or token.reason or not (is_number(token.word) or ordinal):
            continue
        end = start + 1
        if CARDINALS.get(token.word, 0) >= 20 and 0 < CARDINALS.get(_joined(turn, end), 0) < 10:
            end += 1
        before = turn[start - 1].word if _joined(turn, start) else ""
        if (
            _joined(turn, end) in _COUNTED
            or (before in ("im", "my") and not turn[start - 1].reason)  # "oh my, 86"
            or (token.word == "one" and before in _BEFORE_A_PRONOUN)
        ):
            mark(turn[start:end], Aside.REMARK)


def _joined(turn: Sequence[Token], index: int) -> str:
    """The word there, if it follows the one before without a pause."""
    return turn[index].word if index < len(turn) and not turn[index].after_pause else ""


def read_numbers(tokens: Sequence[Token]) -> list[Number]:
    """Each number word or run of digits, by itself. Turns and pauses make no difference."""
    spans = list(LINKS.split(tokens))
    # A link or either end of the answer is None.
    words = (None if link else _WRITTEN_ORDINAL.sub("", span[0].word) for span, link in spans)
    around = [None, *words, None]
    numbers: list[Number] = []
    pending: Link | None = None
    apart = False
    for index, (span, link) in enumerate(spans):
        before, word, after = around[index : index + 3]
        if word is None:
            if link in CORRECTING:
                mark(span, CORRECTION)
            if link is not Link.SOFT_CORRECTION or pending is not Link.CORRECTION:
                pending = link
            apart = True
        elif is_number(word) or (word in HOMOPHONES and _among_numbers(before, after)):
            digits = str(CARDINALS.get(word, HOMOPHONES.get(word, word)))
            numbers.append(Number(digits, list(span), word.isdigit(), pending, apart))
            if before in _TIMES and len(digits) == 1:
                numbers[-1].digits *= _TIMES[before]
                numbers[-1].tokens.insert(0, spans[index - 1][0][0])
            pending, apart = None, False
        elif word != "and":
            apart = True
            if pending is Link.NOT:  # "it's not easy, 86"
                pending = None
    return numbers


def _among_numbers(before: str | None, after: str | None) -> bool:
    def numeric(word: str | None) -> bool:
        return word is not None and (is_number(word) or word in HOMOPHONES)

    if numeric(after):
        return before not in _NOT_A_NUMBER_AFTER
    return after in (None, "minus") and (before is None or numeric(before))


def join_tens(
    numbers: list[Number], allowed: Callable[[Number], bool] = lambda _: True
) -> list[Number]:
    """Makes 86 of "eighty six", and of "80 6"."""
    joined: list[Number] = []
    for number in numbers:
        unit = len(number.digits) == 1 and number.digits != "0" and not number.apart
        if unit and joined and joined[-1].is_tens and allowed(joined[-1]):
            joined[-1].digits = joined[-1].digits[0] + number.digits
            joined[-1].tokens += number.tokens
            joined[-1].written = False
        else:
            joined.append(number)
    return joined


def join_hundreds(numbers: list[Number]) -> list[Number]:
    """Makes one number of "eight thousand five hundred and sixteen". Join tens first."""
    joined: list[Number] = []
    room = 0  # what follows "hundred" or "thousand" is added if it has at most this many digits
    for number in numbers:
        last = joined[-1] if joined and not number.apart and len(joined[-1].digits) < 9 else None
        scale = {"hundred": 100, "thousand": 1000}.get(number.tokens[0].word)
        if last and scale:
            high, low = divmod(int(last.digits), 1000 if scale == 100 else 10**9)
            last.digits, room = str(high * 1000 + low * scale), len(str(scale)) - 1
        elif last and len(number.digits) <= room:
            last.digits, room = str(int(last.digits) + int(number.digits)), 0
        else:
            joined.append(number)
            room = 0
            continue
        last.tokens += number.tokens
    return joined


def spoken_digits(text: str) -> str:
    """Every digit in a text, such as a code: "oh, forty eight, double six" is 4866."""
    tokens = tokenise(text)
    return "".join(number.digits for number in join_hundreds(join_tens(read_numbers(tokens))))


@dataclass(slots=True)
class Piece:
    """One number of a run, after splitting and joining."""

    value: int
    sources: Sequence[Number]
    link: Link | None
    starts_turn: bool


MAX_PARSES = 6
RECUT = 2  # the cost of each split or join, beside the costs that an item gives


def segment(
    numbers: Sequence[Number], cost: Callable[[int | None, int], int], may_be: Callable[[int], bool]
) -> list[list[Piece]]:
    """The most plausible ways to cut a run into numbers; more than one if they tie.

    Written digits may be split and any digits joined, but none is added, dropped or changed.
    `cost(previous, value)` is how unexpected a number is; `may_be` limits what a cut can make.
    """
    digits = "".join(number.digits for number in numbers)
    owner = [index for index, number in enumerate(numbers) for _ in number.digits]
    edge = [i in (0, len(digits)) or owner[i - 1] != owner[i] for i in range(len(digits) + 1)]
    # By position, then by the last value: the least cost, and the paths that reach it.
    best: list[dict[int | None, tuple[int, list[tuple]]]] = [{} for _ in edge]
    best[0][None] = (0, [()])
    for start in range(len(digits)):
        for end in range(start + 1, min(start + 3, len(digits)) + 1) if best[start] else ():
            sources = numbers[owner[start] : owner[end - 1] + 1]
            value = int(digits[start:end])
            recuts = (not edge[end]) + len(sources) - 1
            if not (edge[start] and edge[end] and len(sources) == 1):
                cuts_a_word = not edge[end] and not sources[-1].written
                plausible = (may_be(value) and digits[start] != "0") or end == start + 1
                if cuts_a_word or not plausible or any(n.apart for n in sources[1:]):
                    continue
            link = sources[0].link if edge[start] else None
            piece = Piece(value, sources, link, edge[start] and sources[0].tokens[0].starts_turn)
            for previous, (so_far, paths) in best[start].items():
                total = so_far + RECUT * recuts + cost(None if link else previous, value)
                least, tied = best[end].get(value, (total, []))
                if total <= least:
                    kept = tied if total == least else []
                    best[end][value] = (total, [*kept, *((p, piece) for p in paths)][:MAX_PARSES])
    least = min(total for total, _ in best[-1].values())
    ends = [path for total, paths in best[-1].values() if total == least for path in paths]
    return [_unwind(path) for path in ends[:MAX_PARSES]]


def _unwind(path: tuple) -> list[Piece]:
    pieces = []
    while path:
        path, piece = path
        pieces.append(piece)
    return pieces[::-1]


def explain(pieces: Sequence[Piece], verdicts: Sequence[tuple[str, float]]) -> None:
    """Marks the words behind each piece. A word that holds several gets all their reasons."""
    groups: list[tuple[list[Number], list[tuple[int, str, float]]]] = []
    for piece, (reason, credit) in zip(pieces, verdicts, strict=True):
        if groups and groups[-1][0][-1] is piece.sources[0]:
            groups[-1][0].extend(piece.sources[1:])
        else:
            groups.append((list(piece.sources), []))
        groups[-1][1].append((piece.value, reason, credit))
    for numbers, held in groups:
        reason = held[0][1] if len(held) == 1 else "; ".join(f"{v}: {why}" for v, why, _ in held)
        mark([t for n in numbers for t in n.tokens], reason, sum(credit for *_, credit in held))
