"""Answers judged by what they mean: naming, similarities and the procedure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from itertools import pairwise, takewhile

from voxtrail_analytics.battery.definition import Battery, Item, Part
from voxtrail_analytics.battery.scoring.lexicon import look_up, stems
from voxtrail_analytics.battery.scoring.recall import negated, spellings
from voxtrail_analytics.battery.scoring.task import (
    CORRECTING,
    CORRECTION,
    GO_ON,
    HEDGED,
    LINKS,
    REPLACED,
    RETRACTED,
    WHICH,
    Link,
    Outcome,
    Task,
)
from voxtrail_analytics.battery.scoring.tokens import Phrases, Token, live, mark
from voxtrail_analytics.battery.scoring.types import Status
from voxtrail_analytics.battery.scoring.vocabulary import ARTICLES, Aside, phrases


class Sense(Enum):
    """What a word is to the question; the value is the reason shown for it."""

    ANSWER = "a listed answer"
    RIVAL = "a different answer"
    PROPERTY = "a shared property"
    ASSOCIATION = "an association with only one"
    DIFFERENCE = "a difference"
    EMPTY = "an empty category"
    PAIR = "one of the pair"
    OTHER = "not a listed answer"


_DIFFERENCES = phrases(
    """different, differ, opposite, opposites, not alike, not the same, not similar, unrelated,
    nothing in common, anything in common, the other is, the other isnt, the other one, neither"""
)
_EMPTY = phrases("thing, things, stuff, object, objects, item, items, noun, nouns, words, names")
_DETERMINER_AFTER = frozenset("so with has have had needs need theres is are gets makes".split())  # noqa: SIM905
_NO_ANSWER = ARTICLES | set("yes yeah what i you im it its is so and or not".split())  # noqa: SIM905
_CHOICES = {"first": 0, "former": 0, "second": -1, "latter": -1, "last": -1}


@dataclass(slots=True)
class Offer:
    tokens: Sequence[Token]
    sense: Sense
    term: str
    link: Link | None  # to the offer before


@lru_cache(maxsize=512)
def _key(battery: Battery, part: Part) -> Phrases[tuple[Sense, str]]:
    meanings: dict[tuple[str, ...], tuple[Sense, str]] = {}
    if part.pair:
        meanings |= dict.fromkeys(_DIFFERENCES, (Sense.DIFFERENCE, ""))
        meanings |= dict.fromkeys(_EMPTY, (Sense.EMPTY, ""))
    for sense, terms in (
        (Sense.PAIR, part.pair),
        (Sense.ASSOCIATION, part.associations),
        (Sense.PROPERTY, part.properties),
        (Sense.RIVAL, part.rivals),
        (Sense.ANSWER, part.answers),
    ):
        meanings |= {s: (sense, term) for term in terms for s in spellings(battery, term)}
    return Phrases(meanings)


def _match(
    key: Phrases[tuple[Sense, str]], tokens: Sequence[Token], inflected: bool
) -> Iterator[tuple[int, int, tuple[Sense, str] | Link]]:
    """The start, length and meaning of each term, link and other word of substance."""
    words = [token.word for token in tokens]
    index = 0
    while index < len(words):
        term = key.at(words, index)
        if term and any(
            token.after_pause and (term[1][0] is Sense.RIVAL or not token.starts_turn)
            for token in tokens[index + 1 : index + term[0]]
        ):
            term = key.at(words[index : index + 1], 0)  # "north, east" is not "north east"
        found: tuple[int, tuple[Sense, str] | Link] | None = term or LINKS.at(words, index)
        if not found and not tokens[index].is_chatter:
            bases = sorted(stems(words[index])) if inflected else []
            found = next(
                filter(None, (key.at([base], 0) for base in bases)),
                (1, (Sense.OTHER, words[index])),
            )
        if found:
            yield index, *found
        index += found[0] if found else 1


def _is_determiner(tokens: Sequence[Token], index: int) -> bool:
    """The "no" of "it needs no water", and of "no flowers though"."""
    if tokens[index].word != "no":
        return False
    if index and tokens[index - 1].word in _DETERMINER_AFTER:
        return True
    rest = tokens[index + 1 : index + 3]
    return (
        len(rest) == 2
        and not (rest[0].after_pause or rest[0].is_chatter)
        and rest[1].word in ("there", "though", "here", "on", "in", "at")
    )


def _settle(task: Task) -> tuple[list[list[Offer]], list[Offer], int]:
    """What stands, in groups that "or" joins; what corrections replaced; and their number."""
    tokens = task.words
    groups: list[list[Offer]] = []
    replaced: list[Offer] = []
    corrections = 0
    link: Link | None = None
    linked_at = 0
    for index, length, found in _match(_key(task.battery, task.part), tokens, bool(task.part.pair)):
        span = tokens[index : index + length]
        if isinstance(found, Link):
            if _is_determiner(tokens, index):
                continue
            if found in CORRECTING:
                mark(span, CORRECTION)
            if found is not Link.NOT:
                link, linked_at = found, index
            continue
        offer = Offer(span, *found, link)
        if negated(tokens, index):
            for other in [offer, *(o for group in groups for o in group if o.term == offer.term)]:
                mark(other.tokens, RETRACTED)
            groups = [
                kept for group in groups if (kept := [o for o in group if o.term != offer.term])
            ]
        elif offer.sense is Sense.PAIR:
            mark(span, offer.sense.value)
        elif groups and link is Link.OR and index - linked_at <= 4:
            groups[-1].append(offer)
        elif groups and (
            link in CORRECTING
            or (len(groups[-1]) > 1 and span[0].turn > groups[-1][-1].tokens[0].turn)
        ):
            replaced += [old for group in groups for old in group]
            groups, corrections = [[offer]], corrections + (link in CORRECTING)
        else:
            groups.append([offer])
        link = None
    if groups and len(hedge := groups[-1]) > 1:  # "the first one", in reply to "which?"
        for token in tokens:
            if token.turn > hedge[-1].tokens[0].turn and token.word in _CHOICES:
                groups[-1] = [hedge[_CHOICES[token.word]]]
                replaced += [offer for offer in hedge if offer is not groups[-1][0]]
                break
    for offer in replaced:
        mark(offer.tokens, REPLACED)
    return groups, replaced, corrections


def _judge(task: Task, worth: dict[Sense, int]) -> tuple[Outcome, set[Sense]]:
    """A group is worth its poorest offer, and the answer its best group."""
    groups, replaced, corrections = _settle(task)
    values = [min(worth.get(offer.sense, 0) for offer in group) for group in groups]
    for group, value in zip(groups, values, strict=True):
        for offer in group:
            mark(offer.tokens, HEDGED if worth.get(offer.sense, 0) > value else offer.sense.value)
    retracted = any(token.reason == RETRACTED for token in task.words)
    outcome = Outcome(max(values, default=0 if retracted else None), {"corrections": corrections})
    if outcome.points:
        groups[values.index(max(values))][0].tokens[0].credit = outcome.points
    if (
        groups
        and len(groups[0]) > 1
        and task.in_last_turn(groups[0][-1].tokens[-1])
        and len(task.turns) == 1
    ):
        outcome.follow_up = WHICH
    senses = {
        offer.sense
        for group in groups
        for offer in group
        if len(group) == 1 or offer.sense is Sense.OTHER
    }
    if any(token.reason == HEDGED for token in task.words):
        senses.discard(Sense.OTHER)
    lost = max((worth.get(offer.sense, 0) for offer in replaced), default=0)
    if lost > (outcome.points or 0) and groups and _is_talk(task, groups):
        _doubt(outcome, task, "Does the remark at the end take the answer back?")
    return outcome, senses


def _is_talk(task: Task, groups: list[list[Offer]]) -> bool:
    """Whether what follows a correction reads as a remark: "east, sorry, I had a cough"."""
    first = groups[0][0]
    if first.sense is not Sense.OTHER:
        return False
    start = task.words.index(first.tokens[0])
    lead = takewhile(lambda token: not token.reason, reversed(task.words[:start]))
    return len(groups) > 2 or any(token.word in ("i", "im", "ive", "my", "me") for token in lead)


def _doubt(outcome: Outcome, task: Task, question: str) -> None:
    outcome.points, outcome.status, outcome.review = 0, Status.NEEDS_REVIEW, question
    for token in task.words:
        token.credit = 0


def score_naming(task: Task) -> Outcome:
    outcome, senses = _judge(task, {Sense.ANSWER: 1})
    if {Sense.ANSWER, Sense.RIVAL} <= senses:
        _doubt(outcome, task, "Several answers were given. Which was meant?")
    if outcome.points is None:
        # Any word is an answer if it is the only one, and "that thing" is a failure to name.
        rest = [token for token in live(task.words) if token.word not in _NO_ANSWER]
        if len(rest) == 1 or any((token.word,) in _EMPTY for token in rest):
            mark(rest, Sense.OTHER.value)
            outcome.points = 0
    return outcome


def score_similarity(task: Task) -> Outcome:
    outcome, senses = _judge(task, {Sense.ANSWER: 2, Sense.PROPERTY: 1})
    words = [token.word for token in task.tokens]
    contrasts = any(
        one == "other" and verb in ("is", "isnt", "one", "has") for one, verb in pairwise(words)
    )
    pair = " and ".join(task.part.pair)
    denies = Sense.DIFFERENCE in senses or "never" in words
    if outcome.points and (contrasts or (denies and outcome.points < 2)) and "both" not in words:
        _doubt(outcome, task, f"Does this say how {pair} are alike, or only how they differ?")
    elif not outcome.points and Sense.OTHER in senses and Sense.DIFFERENCE not in senses:
        _doubt(
            outcome,
            task,
            f"For {pair}: is this their category (2), a shared property (1) or neither (0)?",
        )
    return outcome


def split_by_meaning(battery: Battery, tokens: Sequence[Token], parts: Sequence[Part]) -> str:
    """Gives each word its part: the one whose key it is in, or else the one that is due."""
    words = live(tokens)
    rank = {Sense.ANSWER: 3, Sense.PAIR: 3, Sense.PROPERTY: 2, Sense.ASSOCIATION: 1}
    claims: dict[Token, dict[int, int]] = {}
    links = set()
    for part in parts:
        for index, _, found in _match(_key(battery, part), words, bool(part.pair)):
            if isinstance(found, Link):
                links.add(words[index])
            else:
                claims.setdefault(words[index], {})[part.number] = rank.get(found[0], 0)
    for token in tokens:
        if token.reason in (Aside.DONT_KNOW, Aside.SKIP) and not token.continues:
            claims[token] = {}
    surely = {max(c, key=c.__getitem__) for c in claims.values() if any(c.values())}
    current, filled, matched = parts[0].number, set(), set()
    waiting: list[Token] = []  # words that go with whatever is said next
    for token in tokens:
        waiting.append(token)
        if (claim := claims.get(token)) is None:
            continue
        fresh = any(t.after_pause or t.word in ("and", "both") for t in waiting)
        if any(claim.values()):
            current = max(claim, key=lambda number: (claim[number], number == current))
            matched.add(current)
        elif current in filled and not links.intersection(waiting) and current < len(parts):
            moves_on = fresh or (
                not parts[0].pair and (current in matched or len(claims) == len(parts))
            )
            if current + 1 not in surely and (moves_on or not claim):
                current += 1
        filled.add(current)
        for held in waiting:
            held.part = current
        waiting = []
    for held in waiting:
        held.part = current
    for before, token in pairwise(tokens):
        if token.continues:
            token.part = before.part
    return ""


@lru_cache(maxsize=32)
def _steps(battery: Battery, item: Item) -> Phrases[tuple[Sense, str]]:
    return Phrases(
        {
            spelling: (Sense.ANSWER, step)
            for step, terms in item.steps.items()
            for term in terms
            for spelling in spellings(battery, term)
        }
    )


def score_procedure(task: Task) -> Outcome:
    steps: set[str] = set()
    substance = False
    for index, length, found in _match(_steps(task.battery, task.item), task.words, True):
        if isinstance(found, Link):
            continue
        span = task.words[index : index + length]
        sense, step = found
        substance |= sense is Sense.ANSWER or look_up(step) is not None
        if sense is not Sense.ANSWER:
            mark(span, "names no step")
        elif negated(task.words, index):
            mark(span, RETRACTED)
        else:
            mark(span, f"{step}, again" if step in steps else step, step not in steps)
            steps.add(step)
    spoken = [
        token.word for token in task.tokens if token.reason not in (Aside.NOTE, Aside.WAKE_WORD)
    ]
    outcome = Outcome(
        len(steps) if substance else None,
        {"words": len(spoken), "distinct_words": len(set(spoken))},
    )
    outcome.follow_up = GO_ON if task.still_going else None
    return outcome
