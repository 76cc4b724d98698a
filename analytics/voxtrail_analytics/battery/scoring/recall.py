"""The word list: free recall, and recognition."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from voxtrail_analytics.battery.definition import Battery, Kind, Part
from voxtrail_analytics.battery.scoring.lexicon import look_up, plurals
from voxtrail_analytics.battery.scoring.numbers import is_number
from voxtrail_analytics.battery.scoring.task import (
    CORRECTION,
    GO_ON,
    REPLACED,
    RETRACTED,
    Outcome,
    Task,
)
from voxtrail_analytics.battery.scoring.tokens import Phrases, Token, live, mark, words_of
from voxtrail_analytics.battery.scoring.types import FollowUp
from voxtrail_analytics.battery.scoring.vocabulary import (
    ARTICLES,
    CORRECTIONS,
    NEGATIONS,
    Aside,
    all_of,
    phrases,
)

ANY_OTHERS = FollowUp("more", "Any others?")
GUESS = FollowUp("guess", "Just give your best guess. Yes or no?")

_ASKING = frozenset(phrases("was it, is it, was there, is that, was that"))

INTRUSIONS = {
    "earlier_form": "intrusion from an earlier visit's list",
    "other_item": "intrusion from another item",
    "unrelated": "intrusion",
}


def spellings(battery: Battery, term: str) -> set[tuple[str, ...]]:
    """The ways a recogniser writes a word: plural, split in two, or as a listed alias."""
    found = set()
    for written in (term, *battery.aliases.get(term.lower(), ())):
        *start, last = words_of(written)
        for form in (last, *plurals(last)):
            whole = "".join([*start, form])
            found |= {(*start, form), (whole,)}
            found |= {(whole[:cut], whole[cut:]) for cut in range(3, len(whole) - 1)}
    return found


def _index(
    battery: Battery, terms: Iterable[str], origin: str
) -> dict[tuple[str, ...], tuple[str, str]]:
    return {spelling: (origin, term) for term in terms for spelling in spellings(battery, term)}


@lru_cache(maxsize=256)
def _known_words(
    battery: Battery, form: str | None, earlier: tuple[str, ...], targets: tuple[str, ...]
) -> Phrases[tuple[str, str]]:
    other = list(battery.hearing_words)
    for item in battery.items:
        if item.kind in (Kind.PHRASE, Kind.SENTENCE, Kind.NAMING, Kind.SIMILARITIES):
            for part in battery.parts(item.number, form):
                other += [*part.pair, *(() if part.pair else words_of(part.answers[0]))]
    heard_before = [
        word
        for name in earlier
        if name in battery.forms
        for kind in (Kind.LEARNING, Kind.RECOGNITION)
        for part in battery.forms[name].parts[kind]
        for word in part.stimulus
    ]
    return Phrases(
        _index(battery, other, "other_item")
        | _index(battery, heard_before, "earlier_form")
        | _index(battery, targets, "target")
    )


def negated(tokens: Sequence[Token], index: int) -> bool:
    """Whether "not" or "not a" comes straight before a word, and not by way of a guess."""
    tag = tuple(token.word for token in tokens[index + 1 : index + 3])
    if index and tokens[index - 1].word in ARTICLES:
        index -= 1
    punctuated = tokens[index].after_pause and not tokens[index].starts_turn
    if not index or tokens[index - 1].word not in NEGATIONS or punctuated:
        return False
    lead = tuple(token.word for token in tokens[max(index - 3, 0) : index - 1])
    # "Was it not wagon?", and "it wasn't wagon, was it?" with nothing after it.
    return lead not in _ASKING and not (tag in _ASKING and len(tokens) <= index + 4)


def score_recall(task: Task) -> Outcome:
    known = _known_words(
        task.battery, task.context.form, tuple(task.context.earlier_forms), task.part.answers
    )
    said: dict[tuple[str, str], list[Sequence[Token]]] = {}
    index = retractions = 0
    for span, found in known.split(task.words):
        index += len(span)
        if found is None or found[0] != "target":
            if (span[0].is_chatter and len(span) == 1) or is_number(span[0].word):
                continue
            entry = look_up(span[0].word)
            if found is None and (entry is None or "n" not in entry.parts):
                mark(span, "not a noun" if entry else "unrecognised")
                continue
            found = found or ("unrelated", min(entry.stems if entry else (), key=len))
        if negated(task.words, index - len(span)):
            retractions += found in said
            for mention in [*said.pop(found, ()), span]:
                mark(mention, RETRACTED)
        else:
            said.setdefault(found, []).append(span)

    for (origin, _), (first, *again) in said.items():
        mark(first, INTRUSIONS.get(origin, "on the list"), origin == "target")
        for mention in again:
            mark(mention, "repetition")
    origins = Counter(origin for origin, _ in said)
    measures: dict[str, float | None] = {
        "intrusions": origins.total() - origins["target"],
        **{f"intrusions_{origin}": origins[origin] for origin in INTRUSIONS},
        "repetitions": sum(len(mentions) - 1 for mentions in said.values()),
        "corrections": retractions,
    }
    answered = bool(said) or any(token.reason == RETRACTED for token in task.words)
    outcome = Outcome(origins["target"] if answered else None, measures)
    if task.still_going:
        outcome.follow_up = ANY_OTHERS if len(task.turns) == 1 else GO_ON
    return outcome


_VERDICTS = {
    "yes": """yes, yeah, yep, yup, yea, yah, aye, uh huh, mm hmm, mhm, it was, that was, it is,
        think so, i think so, i believe so, i guess so, definitely, certainly, absolutely, correct,
        true, probably, i remember that, i remember it, i heard that, i heard it, sure was,
        was there, was on the list, was in the list, was on there, was one of them""",
    "no": """no, nope, nah, know, uh uh, not, wasnt, isnt, never, false, it was not, that was not,
        it is not, it wasnt, dont think so, i dont think so, i do not think so, dont believe so,
        dont think, do not think, dont believe, do not believe, think not, guess not, i think not,
        i guess not, definitely not, certainly not, absolutely not, probably not, new one, is new,
        thats new, didnt hear that before, didnt hear that one before, didnt hear it before,"""
    + all_of("i dont, i do not, dont", all_of("remember, recall", "that, it, hearing, you saying")),
    "neither": "yes or no, no or yes, i know",
}
_VERDICT_OF = {phrase: verdict for verdict, text in _VERDICTS.items() for phrase in phrases(text)}
VERDICT_PHRASES = frozenset(_VERDICT_OF)
_VERDICT = Phrases(dict.fromkeys(CORRECTIONS, "correction") | _VERDICT_OF)
_PLAIN = ("yes", "yeah", "yep", "yup", "no", "nope", "nah")


def _verdicts(tokens: Sequence[Token]) -> Iterator[tuple[Sequence[Token], str]]:
    """Each yes, no and correction. The "it was" of "I don't think it was" is no yes."""
    doubted = False
    for span, verdict in _VERDICT.split(tokens):
        first = span[0]
        doubted &= not first.after_pause and first.word not in _PLAIN and verdict != "correction"
        if verdict and verdict != "neither" and not doubted:
            yield span, verdict
        doubted |= first.word in ("if", "whether") or (
            verdict == "no" and span[-1].word in ("think", "believe")
        )


def score_probe(task: Task) -> Outcome:
    given: list[tuple[Sequence[Token], str]] = []
    for span, verdict in _verdicts(task.words):
        if verdict in ("yes", "no"):
            given.append((span, verdict))
        else:
            mark(span, CORRECTION)
    if not given:
        asked_once = len([turn for turn in task.turns if turn]) == len(task.turns) == 1
        skips = any(token.reason is Aside.SKIP for token in task.tokens)
        return Outcome(follow_up=GUESS if asked_once and not skips else None)
    # A plain yes or no outweighs the talk around it: "no, that was last time".
    span, verdict = ([g for g in given if g[0][0].word in _PLAIN] or given)[-1]
    for other, said in given:
        mark(other, "the same answer" if said == verdict else REPLACED)
    old, yes = task.part.answers[0] == "yes", verdict == "yes"
    name = ("hit" if yes else "miss") if old else ("false alarm" if yes else "correct rejection")
    mark(span, name, old == yes)
    changes = any(other[0].word in _PLAIN and said != verdict for other, said in given)
    return Outcome(
        int(old == yes),
        {
            "hits": int(old and yes),
            "false_alarms": int(yes and not old),
            "yes": int(yes),
            "corrections": int(changes),
        },
    )


def split_probes(tokens: Sequence[Token], parts: Sequence[Part]) -> str:
    """Gives each word its probe, by the probes said aloud or else by counting the answers."""
    probes = Phrases({words_of(part.stimulus[0]): part.number for part in parts})
    named = {span[0]: number for span, number in probes.split(tokens) if number}
    starts: list[Token] = []
    last: str | None = None
    verdicts = {span[0]: verdict for span, verdict in _verdicts(live(tokens))}
    for token in tokens:
        unsure = token.reason in (Aside.DONT_KNOW, Aside.SKIP) and not token.continues
        verdict = "unsure" if unsure else verdicts.get(token)
        if verdict in ("yes", "no", "unsure"):
            adds_to_it = verdict == last and token.word not in _PLAIN and not token.starts_sentence
            if last != "correction" and not adds_to_it:
                starts.append(token)
        last = verdict or last
    if len(starts) == len(parts) and len(set(named.values())) < len(parts):
        named = {token: part.number for token, part in zip(starts, parts, strict=True)}
    elif starts and len(set(named.values())) < min(len(starts), len(parts)):
        return f"{len(starts)} answers were heard for {len(parts)} words. Which belongs to which?"
    elif starts and named and tokens.index(starts[0]) < tokens.index(next(iter(named))):
        # "Yes, hammer. No, lantern.": each word follows its answer.
        named = dict(zip(starts, dict.fromkeys(named.values()), strict=False))
    current = next(iter(named.values()), parts[0].number)
    for token in tokens:
        token.part = current = named.get(token, current)
    return ""
