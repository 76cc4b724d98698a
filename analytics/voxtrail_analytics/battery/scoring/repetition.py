"""Saying a phrase, a sentence or a hearing word back."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.battery.scoring.numbers import CARDINALS
from voxtrail_analytics.battery.scoring.recall import spellings
from voxtrail_analytics.battery.scoring.task import (
    CORRECTING,
    CORRECTION,
    GO_ON,
    LINKS,
    REPLACED,
    Outcome,
    Task,
)
from voxtrail_analytics.battery.scoring.tokens import Phrases, Token, mark, tokenise, words_of
from voxtrail_analytics.battery.scoring.types import Status
from voxtrail_analytics.battery.scoring.vocabulary import CHATTER, NEGATIONS, Aside

Said = list[tuple[str, Sequence[Token]]]  # a word, and the tokens that it was written as

_CONTRACTION = re.compile(r"(\w+?)(n't|'d|'ll|'ve|'re|'m|'s)")
_ENDINGS = {
    "n't": ("not",), "'d": ("had", "would"), "'ll": ("will",), "'ve": ("have",), "'re": ("are",),
    "'m": ("am",), "'s": ("is", "has"),
}  # fmt: skip
_STEMS = {"ca": "can", "wo": "will"}
_DIGITS = {str(value): word for word, value in reversed(CARDINALS.items())}
_OPENS_A_REMARK = frozenset(
    "i im ive thats that is was did how what right yes or something you there".split()  # noqa: SIM905
)


def _expand(token: Token, vocabulary: Sequence[str]) -> list[str]:
    """ "She'd" is two words. "Water's" is one, if the sentence has "waters"."""
    match = _CONTRACTION.fullmatch(token.text.lower().replace("\u2019", "'"))
    if not match or token.word in vocabulary:
        return [_DIGITS.get(token.word, token.word)]
    endings = _ENDINGS[match[2]]
    return [
        _STEMS.get(match[1], match[1]),
        next((e for e in endings if e in vocabulary), endings[0]),
    ]


@lru_cache(maxsize=256)
def _target(battery: Battery, text: str) -> tuple[list[str], Phrases[str]]:
    words = [word for token in tokenise(text) for word in _expand(token, ())]
    aliases = {words_of(alias): word for word in words for alias in battery.aliases.get(word, ())}
    return words, Phrases(aliases | {(word,): word for word in words})


def _settle(task: Task) -> tuple[list[str], Said, int]:
    """The words to say, the words that the speaker settled on, and how many corrections."""
    wanted, aliases = _target(task.battery, " ".join(task.part.stimulus))
    tokens = task.words
    for span, link in LINKS.split(tokens):
        if link in CORRECTING and not all(token.word in wanted for token in span):
            mark(span, CORRECTION)
    said: Said = []
    corrections, correcting = 0, False
    for span, alias in aliases.split(tokens):
        if span[0].reason:
            correcting = bool(said)
            continue
        for word in [alias] if alias else _expand(span[0], wanted):
            if correcting:
                start = _restart(word, [w for w, _ in said], wanted)
                corrections += start < len(said)
                for _, old in said[start:]:
                    mark(old, REPLACED)
                del said[start:]
                correcting = False
            said.append((word, span))
            _drop_false_start(said, wanted)
    return wanted, said, corrections


def _restart(word: str, said: list[str], wanted: list[str]) -> int:
    """Where a correction that begins with `word` takes up: at that word, or else at the last."""
    if word == said[0] == wanted[0] and len(said) < 3:
        return 0
    return said.index(word) if word in said else len(said) - 1


def _drop_false_start(said: Said, wanted: list[str]) -> None:
    """ "The young, the young clerk" says each word once."""
    for size in range(1, min(len(said) // 2, len(wanted)) + 1):
        if said[-1][0] == said[-1 - size][0]:
            words = [word for word, _ in said[-2 * size :]]
            if words[:size] == words[size:] and " ".join(words) not in " ".join(wanted):
                for _, span in said[-2 * size : -size]:
                    mark(span, "said again")
                del said[-2 * size : -size]
                return


def _without_remarks(said: Said, wanted: list[str]) -> Said:
    """Less what is said before the sentence begins and after it has ended."""
    words = [word for word, _ in said]
    start = next((i for i in range(len(words)) if words[i : i + 2] == wanted[:2]), None)
    if start is None:
        start = next((i for i, word in enumerate(words) if word in wanted[:2]), 0)
        start *= start > 1 and all(span[0].is_chatter for _, span in said[:start])
    elif set(words[:start]) & set(wanted[2:]) - CHATTER:
        start = 0  # words of the sentence, out of their order
    end = len(said)
    for index in range(start + len(wanted) - 2, len(said)):
        word, span = said[index]
        ended = words[index - 1] == wanted[-1] or index - start >= len(wanted)
        set_off = span[0].starts_sentence and not span[0].starts_turn
        if ended and (word in _OPENS_A_REMARK or set_off) and wanted[-1] not in words[index:]:
            end = index
            break
    for _, span in (*said[:start], *said[end:]):
        mark(span, Aside.REMARK)
    return said[start:end]


def score_phrase(task: Task) -> Outcome:
    wanted, said, corrections = _settle(task)
    if all(span[0].is_chatter and word not in wanted for word, span in said):
        return Outcome()
    found = 0
    for index, (word, span) in enumerate(said):
        denied = index > 0 and said[index - 1][0] in NEGATIONS and word == wanted[0]
        if found < len(wanted) and word == wanted[found] and not denied:
            found += 1
            mark(span, "in the phrase", found == len(wanted))
        else:
            mark(span, "out of place" if word in wanted else "not in the phrase")
    outcome = Outcome(int(found == len(wanted)), {"corrections": corrections})
    if len(said) < len(wanted) and task.cut_off:
        return Outcome(status=Status.INTERRUPTED)
    if len(said) < len(wanted) and task.still_going:
        outcome.follow_up = GO_ON
    return outcome


def score_sentence(task: Task) -> Outcome:
    wanted, said, corrections = _settle(task)
    words = [word for word, _ in said]
    if words[:2] != wanted[:2] and not set(words) & set(wanted) - CHATTER:
        return Outcome()  # talk, and no try at the sentence
    # A second whole try replaces the first.
    for start in range(len(words) - 3, 2, -1):
        if words[start : start + 2] == words[:2] and len(words) - start >= start - 1:
            for _, span in said[:start]:
                mark(span, REPLACED)
            said, corrections = said[start:], corrections + 1
            break
    said = _without_remarks(said, wanted)
    words = [word for word, _ in said]
    if len(words) < len(wanted) and words[-1] != wanted[-1] and task.cut_off:
        return Outcome(status=Status.INTERRUPTED)
    for _, span in said:
        mark(span, "in place")
    edits = Levenshtein.editops(words, wanted)
    for edit in edits:
        span = said[min(edit.src_pos, len(said) - 1)][1]
        if edit.tag == "insert":
            mark(span, f"{span[0].reason}; {wanted[edit.dest_pos]!r} is left out")
        else:
            mark(
                span, "added" if edit.tag == "delete" else f"in place of {wanted[edit.dest_pos]!r}"
            )
    points = max(0, 2 - len(edits))
    said[-1][1][0].credit = points
    right = len(wanted) - sum(edit.tag != "delete" for edit in edits)
    outcome = Outcome(
        points, {"proportion_correct": right / len(wanted), "corrections": corrections}
    )
    # To prompt after one breath of eleven words would hint that one is missing.
    if len(words) < len(wanted) - (3 if len(task.turns) == 1 else 0) and task.still_going:
        outcome.follow_up = GO_ON
    return outcome


def said_back(battery: Battery, word: str, text: str) -> bool:
    """Whether `text` holds a hearing word, however the recogniser spelled it."""
    return any(
        found
        for _, found in Phrases(dict.fromkeys(spellings(battery, word), True)).split(tokenise(text))
    )
