"""An answer as a row of words, each of which ends up with a reason and a credit."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Generic, TypeVar

from voxtrail_analytics.battery.scoring import vocabulary
from voxtrail_analytics.battery.scoring.types import Turn, WordCredit
from voxtrail_analytics.battery.scoring.vocabulary import Aside, phrases

T = TypeVar("T")

_TOKEN = re.compile(
    r"""(?P<note>\[[^\[\]]{0,40}\]
               | \((?:laugh|cough|sigh|pause|silence|inaudible|unintelligible)[^()]{0,20}\))
      | [0-9]+(?:(?:st|nd|rd|th)\b)?
      | [^\W\d_](?:[^\W\d_]|\*|['\u2019](?=[^\W\d_]))*
      | (?P<minus>(?:(?<=[ ])[-\u2013]|\u2212)(?=[ ]?7\b))""",
    re.VERBOSE | re.IGNORECASE,
)
_PAUSE = re.compile(r"[,;:.!?\n\u2014]")
_STOP = re.compile(r"[;.!?\n](?!\Z)|\n")  # not the point in "8.5"


@dataclass(slots=True, eq=False)
class Token:
    text: str
    word: str  # lower case, without accents or apostrophes
    turn: int
    gap: str  # what stands between it and the word before; a line break at the start of a turn
    part: int | None = None
    reason: str = ""
    credit: float = 0
    continues: bool = False  # shown as one with the token before it

    @property
    def starts_turn(self) -> bool:
        return self.gap == "\n"

    @property
    def after_pause(self) -> bool:
        """After punctuation or a new turn."""
        return _PAUSE.search(self.gap) is not None

    @property
    def starts_sentence(self) -> bool:
        return _STOP.search(self.gap) is not None

    @property
    def is_chatter(self) -> bool:
        return self.word in vocabulary.CHATTER


@lru_cache(maxsize=20_000)
def normalise(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if letter.isalnum() or letter == "*")


def tokenise(text: str, turn: int = 0, part: int | None = None) -> list[Token]:
    text = unicodedata.normalize("NFKC", text)
    tokens: list[Token] = []
    end = 0
    for match in _TOKEN.finditer(text):
        gap = text[end : match.start()] if tokens else "\n"
        word = "minus" if match["minus"] else normalise(match[0])
        tokens.append(Token(match[0], word, turn, gap, part, Aside.NOTE if match["note"] else ""))
        end = match.end()
    return tokens


@lru_cache(maxsize=5_000)
def words_of(text: str) -> tuple[str, ...]:
    """For the battery's own text."""
    return tuple(token.word for token in tokenise(text))


def mark(tokens: Sequence[Token], reason: str, credit: float = 0) -> None:
    """Gives one reason and one credit to words that belong together."""
    for index, token in enumerate(tokens):
        token.reason, token.continues = reason, index > 0
        token.credit = 0 if index else credit + 0  # True is 1


def live(tokens: Iterable[Token]) -> list[Token]:
    """Those that have no reason yet."""
    return [token for token in tokens if not token.reason]


def credits(tokens: Iterable[Token]) -> tuple[WordCredit, ...]:
    groups: list[list[Token]] = []
    for token in tokens:
        if token.continues and groups and groups[-1][0].reason == token.reason:
            groups[-1].append(token)
        else:
            groups.append([token])
    return tuple(
        WordCredit(
            first.text + "".join((t.gap if t.gap in "-/" else " ") + t.text for t in rest),
            first.credit,
            str(first.reason or "not part of the answer"),
            first.part,
        )
        for first, *rest in groups
    )


class Phrases(Generic[T]):
    """Finds the longest known phrase that starts at a word."""

    def __init__(self, meanings: Mapping[tuple[str, ...], T]) -> None:
        self._by_first: dict[str, list[tuple[list[str], T]]] = {}
        for phrase in sorted(filter(None, meanings), key=len, reverse=True):
            self._by_first.setdefault(phrase[0], []).append((list(phrase), meanings[phrase]))

    def at(self, words: list[str], index: int) -> tuple[int, T] | None:
        """The phrase's length and meaning."""
        for phrase, meaning in self._by_first.get(words[index], ()):
            if words[index : index + len(phrase)] == phrase:
                return len(phrase), meaning
        return None

    def split(self, tokens: Sequence[Token]) -> Iterator[tuple[Sequence[Token], T | None]]:
        """Every token, in order: in a phrase with its meaning, or alone with None."""
        words = [token.word for token in tokens]
        index = 0
        while index < len(words):
            length, meaning = self.at(words, index) or (1, None)
            yield tokens[index : index + length], meaning
            index += length


_ALONE = {phrase: aside for aside, text in vocabulary.ALONE.items() for phrase in phrases(text)}
_SPELLED = {"one": "1", "seven": "7", "ten": "10", "twenty": "20", "hundred": "100"}


@lru_cache(maxsize=256)
def _asides(keep: frozenset[tuple[str, ...]]) -> Phrases[Aside | None]:
    kept = {word for phrase in keep for word in phrase if len(phrase) == 1}
    meanings: dict[tuple[str, ...], Aside | None] = {
        phrase: aside
        for aside, text in vocabulary.ANYWHERE.items()
        for phrase in phrases(text)
        if not kept.issuperset(phrase)
    }
    return Phrases(meanings | dict.fromkeys(keep))


@lru_cache(maxsize=256)
def _runs(prompts: tuple[str, ...], length: int) -> frozenset[tuple[str, ...]]:
    said = ([_SPELLED.get(word, word) for word in words_of(prompt)] for prompt in prompts)
    return frozenset(
        run for words in said for run in zip(*(words[i:] for i in range(length)), strict=False)
    )


def hear(
    turns: Sequence[Turn], keep: frozenset[tuple[str, ...]] = frozenset()
) -> list[list[Token]]:
    """The words of each turn, with fillers and commands set aside. `keep` is never set aside."""
    heard = [tokenise(turn.text, index, turn.part) for index, turn in enumerate(turns)]
    for span, aside in _asides(keep).split(live(token for turn in heard for token in turn)):
        if aside:
            mark(span, aside)
    for turn in heard:
        if 0 < len(rest := live(turn)) <= 2:
            phrase = tuple(token.word for token in rest)
            if phrase in _ALONE and phrase not in keep:
                mark(rest, _ALONE[phrase])
        for aside_word, following in pairwise(turn):  # "tiger, um shark" still has its pause
            if aside_word.reason and aside_word.after_pause and not following.starts_sentence:
                following.gap = aside_word.gap
    return heard


def drop_echoes(
    tokens: Sequence[Token],
    prompts: tuple[str, ...],
    length: int,
    keep: Collection[tuple[str, ...]],
) -> None:
    """Sets aside any `length` or more words in a row of what the interviewer said."""
    runs = _runs(prompts, length)
    words = [_SPELLED.get(token.word, token.word) for token in tokens]
    for start, run in enumerate(zip(*(words[i:] for i in range(length)), strict=False)):
        if run in runs:
            for index in range(start, start + length):
                token = tokens[index]
                if not token.reason and (token.word,) not in keep:
                    token.reason = Aside.ECHO
                    token.continues = index > 0 and tokens[index - 1].reason is Aside.ECHO
