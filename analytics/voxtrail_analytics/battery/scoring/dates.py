"""Reads a spoken date. Nothing here knows what day it is."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from voxtrail_analytics.battery.scoring.numbers import CARDINALS, ORDINALS
from voxtrail_analytics.battery.scoring.task import CORRECTING, CORRECTION, LINKS, Link
from voxtrail_analytics.battery.scoring.tokens import Token, live, mark
from voxtrail_analytics.battery.scoring.vocabulary import Aside, phrases

FIELDS = ("month", "day", "year", "weekday")  # in the order they are asked for
MAX_NUMBERS = 9  # "one two, two five, two oh two seven" has eight

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NAMES = {
    spelling: (kind, value)
    for kind, names, first in (("month", _MONTHS, 1), ("weekday", _WEEKDAYS, 0))
    for value, name in enumerate(names.split(), first)
    for spelling in (name, name[:3])
} | {
    "sept": ("month", 9),
    "tues": ("weekday", 1),
    "thurs": ("weekday", 3),
    "sundae": ("weekday", 6),
}
_ORDINALS = ORDINALS | {"forth": 4}
_OTHER_DAYS = frozenset(
    phrases("yesterday was, tomorrow is, tomorrows, last, next, until, since, born, born in")
)
_WRITTEN = re.compile(r"([0-9]{1,8})(st|nd|rd|th)?")


@dataclass(slots=True)
class Atom:
    """A name, or a number of at most four digits."""

    value: int
    tokens: list[Token]
    kind: str  # month, weekday, ordinal or number
    link: Link | None = None
    digits: int = 0  # how many it was written with; 0 for a word


@dataclass(slots=True)
class Mention:
    field: str
    value: int  # a two-digit year stays below 100
    atoms: Sequence[Atom]

    @property
    def tokens(self) -> list[Token]:
        return [token for atom in self.atoms for token in atom.tokens]


@dataclass
class Phrase:
    """Atoms with no correction or new turn among them."""

    link: Link | None
    turn: int
    atoms: list[Atom] = field(default_factory=list)


def phrases_in(tokens: Sequence[Token]) -> list[Phrase]:
    found: list[Phrase] = []
    for atom in _atoms(tokens):
        turn = atom.tokens[0].turn
        if not found or atom.link or turn != found[-1].turn or _starts_afresh(found[-1], atom):
            found.append(Phrase(atom.link, turn))
        found[-1].atoms.append(atom)
    return found


def _starts_afresh(phrase: Phrase, atom: Atom) -> bool:
    """As Tuesday does in "not Monday, Tuesday" and in "Monday the 8th, so Tuesday the 9th"."""
    if atom.kind == "number":  # first, or a long run of numbers would take quadratic time
        return False
    kinds = {earlier.kind for earlier in phrase.atoms}
    if atom.kind == "ordinal":  # "the third of the fourth" is one date
        return atom.kind in kinds and (phrase.link is Link.NOT or "month" in kinds)
    return atom.kind in kinds


def _atoms(tokens: Sequence[Token]) -> list[Atom]:
    _hear_zeros(tokens)
    _drop_other_days(tokens)
    spans = list(LINKS.split(live(t for t in tokens if not isinstance(t.reason, Aside))))
    words = ["", *(span[0].word for span, _ in spans), ""]
    atoms: list[Atom] = []
    pending: Link | None = None
    for index, (span, link) in enumerate(spans):
        before, word, after = words[index : index + 3]
        if link:
            if link in CORRECTING:
                mark(span, CORRECTION)
            pending = link
        elif _is_ordinary_word(before, span[0], after):
            continue
        elif new := _atom(word, list(span)):
            last = atoms[-1] if atoms and not pending else None
            adjacent = last is not None and last.tokens[-1].word == before
            if not (last and adjacent and _joins(last, new[0])):
                new[0].link, pending = pending, None
                atoms += new
        elif pending is Link.NOT and word not in ("the", "a"):
            pending = None
    return atoms


def _is_ordinary_word(before: str, token: Token, after: str) -> bool:
    """As in "it may be", "I sat down" and "the sun is out"."""
    if token.word == "may":
        leads_a_date = after == "the" or _atom(after, [])
        return after in ("be", "have") or (before in ("i", "it") and not leads_a_date)
    return token.text in ("sat", "sun", "wed") and bool(before) and not _atom(after, [])


def _drop_other_days(tokens: Sequence[Token]) -> None:
    """Sets aside "yesterday was Monday", and "she comes on Friday" once a weekday was given."""
    given: set[str] = set()
    words = ["", "", *(token.word for token in tokens)]
    elsewhen = False
    for index, token in enumerate(tokens):
        atoms = _atom(token.word, [])
        kind = atoms[0].kind if atoms else ""
        lead = [word for word in words[index : index + 2] if word != "the"]
        if token.after_pause or not (atoms or token.word in ("the", "of")):
            elsewhen = False
        elif tuple(lead) in _OTHER_DAYS or tuple(lead[-1:]) in _OTHER_DAYS:
            elsewhen = True
        if atoms and (elsewhen or (lead[-1:] in (["on"], ["in"]) and kind in given - {"number"})):
            mark([token], Aside.REMARK)
        elif token.gap == ":" and words[index + 1].isdigit():  # the time of day
            mark(tokens[index - 1 : index + 1], Aside.REMARK)
        given.add(kind)


def _hear_zeros(tokens: Sequence[Token]) -> None:
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        # "Twenty oh seven", but not "March, oh, the third".
        digit_next = 0 < CARDINALS.get(after.word, 0) < 10 and not after.after_pause
        if token.word in ("oh", "o") and before.word in CARDINALS and digit_next:
            token.word, token.reason = "zero", ""


def _atom(word: str, tokens: list[Token]) -> list[Atom]:
    if word in _NAMES:
        kind, value = _NAMES[word]
        return [Atom(value, tokens, kind)]
    if word in _ORDINALS:
        return [Atom(_ORDINALS[word], tokens, "ordinal")]
    if word in CARDINALS:
        return [Atom(CARDINALS[word], tokens, "number")]
    if not (match := _WRITTEN.fullmatch(word)):
        return []
    digits = match[1]
    pieces = [digits]
    if len(digits) > 4 and digits[-4:-2] in ("19", "20"):  # run together: "March 32027"
        start = digits[:-4]
        cut = 0 if int(start) <= 31 else max(1, len(start) - 2)
        pieces = [piece for piece in (start[:cut], start[cut:], digits[-4:]) if piece]
    return [
        Atom(int(p), tokens, "ordinal" if match[2] else "number", digits=len(p)) for p in pieces
    ]


def _joins(last: Atom, new: Atom) -> bool:
    """Adds a unit to its tens, as in "twenty first", even across turns."""
    if (last.value, last.digits, new.digits, new.tokens[0].gap) == (2, 1, 3, ","):  # "2,027"
        last.value, last.digits, last.tokens = 2000 + new.value, 4, last.tokens + new.tokens
        return True
    tens = last.kind == "number" and last.value in range(20, 100, 10)
    unit = new.kind in ("number", "ordinal") and 1 <= new.value <= 9 and new.digits < 2
    # "20/3" and "March 20, 2 0 2 7" are written as they were meant.
    if tens and unit and (not last.digits or (new.kind == "ordinal" and new.tokens[0].gap == " ")):
        if last.tokens[-1].turn != new.tokens[0].turn and new.value == 2 and new.kind == "number":
            return False  # "the twentieth" is often heard as "twenty", and then "two thousand"
        last.value, last.kind = last.value + new.value, new.kind
        last.tokens = last.tokens + new.tokens
        return True
    return False


def _split_two_thousand(numbers: list[Atom]) -> list[Atom]:
    """ "March twenty two thousand twenty seven" holds no 22."""
    split: list[Atom] = []
    for atom, following in zip(numbers, [*numbers[1:], None], strict=False):
        if (
            following
            and following.value == 1000
            and atom.value in (22, 32)
            and len(atom.tokens) == 2
        ):
            split += [
                Atom(atom.value - 2, atom.tokens[:1], "number"),
                Atom(2, atom.tokens[1:], "number"),
            ]
        else:
            split.append(atom)
    return split


def _values(name: str, atoms: Sequence[Atom]) -> Iterator[tuple[int, int, int]]:
    """What a field could be, from the first of these atoms on: value, atoms used, and cost."""
    first = atoms[0]
    plain = [a.value if a.kind == "number" else -1 for a in atoms[:4]]
    one, two, three, four = plain + [-1] * (4 - len(plain))
    digit_pair = 0 <= one <= 9 and 0 <= two <= 9
    if name != "year":
        most = 12 if name == "month" else 31
        if 1 <= first.value <= most:
            yield first.value, 1, 3 * (name == "month" and first.kind == "ordinal")
        if digit_pair and 1 <= one * 10 + two <= most:
            yield one * 10 + two, 2, 2 * bool(one)
        return
    if 1800 <= one <= 2199 or 0 < one < 100:
        yield one, 1, 3 * (one < 10 and first.digits < 2)
    if digit_pair:
        yield one * 10 + two, 2, 2 * bool(one)
    if (one in (19, 20) and not first.digits) or (
        one in (19, 20) and atoms[1:] and atoms[1].tokens[0].gap in " -"
    ):
        if 10 <= two <= 99:
            yield one * 100 + two, 2, 0
        if 0 <= two <= 9 and 0 <= three <= 9:
            yield one * 100 + two * 10 + three, 3, 0
    if one * 10 + two in (19, 20) and digit_pair:
        if 0 <= three <= 9 and 0 <= four <= 9:
            yield one * 1000 + two * 100 + three * 10 + four, 4, 0
        if 10 <= three <= 99:
            yield one * 1000 + two * 100 + three, 3, 2
    if (one, two) in ((2, 1000), (19, 100)):
        yield one * two, 2, 0
        if 0 < three < 100:
            yield one * two + three, 3, 0
    if one == 2000 and 0 < two < 100:
        yield one + two, 2, 0


def readings(
    phrase: Phrase, known: Collection[str], asked: str | None, day_first: bool
) -> list[list[Mention]]:
    """The most plausible readings of a phrase; more than one if they tie.

    `known` are the fields given before it, and `asked` the one that it replies to or corrects.
    """
    names = [Mention(a.kind, a.value, [a]) for a in phrase.atoms if a.kind in ("month", "weekday")]
    numbers = _split_two_thousand([a for a in phrase.atoms if a.kind in ("number", "ordinal")])
    month_named = any(name.field == "month" for name in names)
    scored = [
        (
            cost
            + _order_cost(
                mentions, {*known, *(n.field for n in names)}, month_named, asked, day_first
            ),
            mentions,
        )
        for cost, mentions in _assign(
            numbers[-MAX_NUMBERS:], ("day", "year") if month_named else FIELDS[:3], {}
        )
    ]
    least = min(cost for cost, _ in scored)
    return [names + mentions for cost, mentions in scored if cost == least]


SKIPPED = 8  # the cost of a number that is no part of the date


def _assign(
    atoms: Sequence[Atom], free: tuple[str, ...], seen: dict
) -> list[tuple[int, list[Mention]]]:
    if not atoms or not free:
        return [(SKIPPED * len(atoms), [])]
    if (len(atoms), free) not in seen:
        ways = [(cost + SKIPPED, rest) for cost, rest in _assign(atoms[1:], free, seen)]
        for name in free:
            others = tuple(other for other in free if other != name)
            for value, used, own in _values(name, atoms):
                mention = Mention(name, value, atoms[:used])
                ways += [
                    (own + cost, [mention, *rest])
                    for cost, rest in _assign(atoms[used:], others, seen)
                ]
        least = min(cost for cost, _ in ways)
        seen[len(atoms), free] = [way for way in ways if way[0] <= least + 2 * SKIPPED]
    return seen[len(atoms), free]


def _order_cost(
    mentions: list[Mention], known: set[str], month_named: bool, asked: str | None, day_first: bool
) -> int:
    order = "".join(mention.field[0] for mention in mentions)
    year = next((m.value for m in mentions if m.field == "year"), None)
    cost = 0
    if year is not None and year <= 31:  # so short that it could be a day
        after_both = {"month", "day"} <= known | {m.field for m in mentions} and order[-1] == "y"
        cost += 0 if after_both or (asked == "year" and order == "y") else 3 * SKIPPED
    if len(order) == 1 and not month_named:
        if mentions[0].field == asked:
            return cost - 3
        return cost + {"m": 4, "d": 1 + 2 * ("day" in known), "y": 2 * ("year" in known)}[order]
    if "m" not in order:
        # With the month's name, "twenty twenty-seven" is a day and a year, or only a year.
        return (
            cost
            + (order == "yd")
            + 2 * (not month_named and "month" not in known and len(order) == 2)
        )
    if order in ("md", "mdy", "dm", "dmy"):
        ordinal_first = mentions[0].atoms[0].kind == "ordinal"  # "the third of the fourth"
        return cost + (-3 if ordinal_first and order[0] == "d" else (order[0] == "d") != day_first)
    return cost + {"ymd": 0, "my": 3}.get(order, 6)
