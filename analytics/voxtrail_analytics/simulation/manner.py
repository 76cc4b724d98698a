"""How a person talks, and how a recogniser writes it down."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

from .vocabulary import HOMOPHONES, MISHEARD, number_words


@dataclass(frozen=True)
class Manner:
    """What stays the same from visit to visit, and so tells speakers apart."""

    pace: float  # words a second
    fillers: float  # the chance of one at each opening
    favourite_filler: str
    wordiness: float  # the chance of answering in a sentence
    numerals: float  # the chance that their numbers come out as "93", not "ninety three"
    hard_to_recognise: float  # times the usual rate of recogniser errors

    @classmethod
    def draw(cls, rng: Random) -> Self:
        return cls(
            pace=max(rng.gauss(2.41, 0.3), 1.5),
            fillers=rng.betavariate(2, 12),
            favourite_filler=rng.choice(["um", "uh", "er", "hmm"]),
            wordiness=rng.betavariate(2, 3),
            numerals=rng.random(),
            hard_to_recognise=rng.lognormvariate(-0.125, 0.5),
        )


class Speaker:
    """A person in the act of giving one answer."""

    def __init__(self, manner: Manner, severity: float, rng: Random, memory: Random) -> None:
        self.rng = rng
        # Shared by a visit's recall items, so that the same words tend to stick in each.
        self.memory = memory
        self._manner, self._severity = manner, severity
        self._numerals = rng.random() < manner.numerals

    def slips(self, chance: float) -> bool:
        """Whether they make a slip that a healthy person makes with this chance."""
        return self.rng.random() < chance * (1 + self._severity)

    def number(self, value: int) -> str:
        return str(value) if self._numerals else number_words(value)

    def digits(self, digits: Sequence[str]) -> str:
        run_together = self._numerals and self.rng.random() < 0.4
        return ("" if run_together else " ").join(self.number(int(digit)) for digit in digits)

    def hesitant(self, text: str) -> str:
        if self.rng.random() >= self._manner.fillers * (1 + 0.25 * self._severity):
            return text
        return f"{self.rng.choice([self._manner.favourite_filler] * 3 + ['um', 'uh'])} {text}"

    def framed(self, text: str, *frames: str) -> str:
        """The bare answer, or the answer inside one of the frames."""
        wordy = self.rng.random() < self._manner.wordiness
        return self.hesitant(self.rng.choice(frames).format(text) if wordy else text)

    def corrected(self, wrong: str, right: str) -> str:
        return f"{wrong} {self.rng.choice(['no', 'sorry', 'I mean', 'no wait'])} {right}"

    def in_turns(self, words: Sequence[str], first: int) -> list[str]:
        """A list comes in bursts that shorten as it gets harder to think of more."""
        turns, start, burst = [], 0, float(first)
        while start < len(words):
            size = max(round(self.rng.gauss(burst, 1)), 2)
            turns.append(" ".join(self.hesitant(word) for word in words[start : start + size]))
            start, burst = start + size, max(burst * 0.75, 3)
        return turns

    def recognised(self, turn: str, rate: float) -> str:
        """Words get lost, misheard or spelled as another word that sounds the same."""
        said, words = turn.split(), []
        for word in said:
            luck = self.rng.random()
            if luck < rate:
                word = MISHEARD.get(word, "" if len(said) > 2 else word)
            elif luck < 8 * rate:
                word = HOMOPHONES.get(word, word)
            words.append(word)
        return " ".join(filter(None, words))
