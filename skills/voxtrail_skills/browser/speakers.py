"""Tells the participant's voice from Alexa's, within one exchange.

How long Alexa takes over a prompt can only be guessed, but what she says is known. So her part is
the stretch whose recognised words are nearest to the prompt, ending at a silence if it can.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from voxtrail_analytics.battery.interview import Reply
from voxtrail_analytics.battery.interview.reply import duration, text
from voxtrail_analytics.speech.analysis import Word

Stretch = tuple[float, float]

# As the recogniser writes it, among words that it does not expect: Alexa, Alexis, elixir.
WAKE_WORD = re.compile(r"alex|[aei]?l+[ei](x+|c?ks)[aeiou]+[rs]?")
NUMBER_WORDS = "zero one two three four five six seven eight nine".split()  # noqa: SIM905

# Costs, in wrong letters.
SECOND_OFF = 1.0  # for each second by which a prompt's length differs from the estimate
NO_SILENCE = 3.0  # for an end in the midst of speech
NO_ANSWER = 2.0  # for an end that no speech follows, although Alexa heard some
# The share of a prompt's letters that may be misheard. A short cue has too few to judge by.
MOST_WRONG, MOST_WRONG_IN_REPROMPT, FEW_LETTERS = 0.5, 0.35, 16
REPROMPT_AFTER = 4.0  # an Echo waits about eight seconds
LONGEST_COMMAND, WITHIN_COMMAND = 5.0, 0.7  # seconds, and of a silence in one
MARGIN = 0.1  # after Alexa's voice, for the room's echo


@dataclass(frozen=True)
class Exchange:
    """The sound from one of Alexa's replies to the participant's next turn."""

    words: Sequence[Word]
    speech: Sequence[Stretch]
    seconds: float

    @cached_property
    def _letters(self) -> list[tuple[float, str]]:
        """Each with its time. One word may be both voices' digits, run together."""
        timed = []
        for word in self.words:
            letters = _spelt(word.word)
            each = (word.end - word.start) / max(len(letters), 1)
            timed += [(word.start + each * (i + 0.5), c) for i, c in enumerate(letters)]
        return timed

    def letters(self, start: float, end: float) -> str:
        return "".join(letter for at, letter in self._letters if start <= at < end)

    def ends(self) -> list[tuple[float, float]]:
        """Where a voice may have stopped, each with its cost."""
        within = [w.end for w in self.words if any(a < w.end < b - 0.3 for a, b in self.speech)]
        *earlier, last = (end for _, end in self.speech)
        costs = [(end, 0.0) for end in earlier] + [(end, NO_SILENCE) for end in within]
        return [*costs, (last, NO_ANSWER)]


class Found(NamedTuple):
    start: float
    end: float
    wrong: float  # the share of its letters


class Answering(NamedTuple):
    start: float
    end: float
    exclude: list[Stretch]


def find_answer(exchange: Exchange, reply: Reply, said: str) -> Answering | None:
    """The participant's part. None if Alexa's cannot be found, for it might pass for theirs.

    `said` is what Alexa made of the turn that ended the exchange.
    """
    kinds = [segment.kind for segment in reply.segments]
    before = reply.segments[: kinds.index("quiet")] if "quiet" in kinds else reply.segments
    prompt = _prompt(exchange, reply.model_copy(update={"segments": before}))
    if prompt is None:
        return None
    start, end = _past(exchange, prompt.end), exchange.seconds
    exclude = _wake_words(exchange, start, said)
    if "quiet" in kinds:
        time_up = start + reply.segments[len(before)].seconds
        # Before the tone, nothing but "Alexa, ..." reaches the skill.
        barged_in = said and end < time_up + LONGEST_COMMAND
        end = min(time_up, _command_start(exchange, exclude) if barged_in else end)
    elif reprompt := _reprompt(exchange, reply, start):
        exclude.append((reprompt.start - MARGIN, _past(exchange, reprompt.end)))
    inside = sorted((max(a, start), min(b, end)) for a, b in exclude if a < end)
    return Answering(start, max(start, end), inside)


def _prompt(exchange: Exchange, asking: Reply) -> Found | None:
    # A cough or a last syllable may come first, and then goes with the prompt.
    unheard = takewhile(lambda segment: not segment.text, asking.segments)
    seconds = asking.seconds - sum(segment.seconds for segment in unheard)
    found = [_find(exchange, asking.text, seconds, a) for a, _ in exchange.speech[:2]]
    if recognised := [each for each in found if each.wrong <= MOST_WRONG]:
        return min(recognised, key=lambda each: each.wrong)
    return found[0] if found and len(_spelt(asking.text)) <= FEW_LETTERS else None


def _command_start(exchange: Exchange, wake_words: Sequence[Stretch]) -> float:
    """At its wake word or, if that was not recognised, where the last burst of speech began."""
    earliest = exchange.seconds - LONGEST_COMMAND
    if wake_words and wake_words[-1][1] > earliest:
        return wake_words[-1][0]
    start = exchange.speech[-1][0]
    for a, b in reversed(exchange.speech[:-1]):
        if start - b > WITHIN_COMMAND or a < earliest:
            break
        start = a
    return max(start - MARGIN, earliest)


def _find(exchange: Exchange, words: str, seconds: float, start: float) -> Found:
    wanted = _spelt(words)

    def wrong(end: float) -> int:
        return Levenshtein.distance(wanted, exchange.letters(start - MARGIN, end + 0.01))

    _, end = min(
        (wrong(end) + cost + SECOND_OFF * abs(end - start - seconds), end)
        for end, cost in exchange.ends()
        if end > start
    )
    return Found(start, end, wrong(end) / max(len(wanted), 1))


def _reprompt(exchange: Exchange, reply: Reply, asked: float) -> Found | None:
    """The Echo says it after a silence, and the skill is not told."""
    seconds = duration(text(reply.reprompt), slow=reply.slow)
    starts = [start for start, _ in exchange.speech if start > asked + REPROMPT_AFTER]
    found = [_find(exchange, reply.reprompt, seconds, start) for start in starts]
    best = min(found, key=lambda each: each.wrong, default=None)
    return best if best and best.wrong < MOST_WRONG_IN_REPROMPT else None


def _wake_words(exchange: Exchange, since: float, said: str) -> list[Stretch]:
    """Each with the gaps around it, since a word's times are only roughly known."""
    words, found = exchange.words, []
    for index, word in enumerate(words):
        spelt = _spelt(word.word)
        meant = spelt != "alexa" and spelt in _spelt(said)  # Alexa heard "elixir" too
        if word.end > since and WAKE_WORD.fullmatch(spelt) and not meant:
            before = words[index - 1].end if index else 0
            after = words[index + 1].start if index + 1 < len(words) else exchange.seconds
            touching = [(a, b) for a, b in exchange.speech if a < word.end and b > word.start]
            first = min([word.start, *(a - MARGIN for a, _ in touching)])
            last = max([word.end, *(b + MARGIN for _, b in touching)])
            found.append((min(max(before, first), word.start), max(min(after, last), word.end)))
    return found


def _past(exchange: Exchange, end: float) -> float:
    """A little after Alexa has stopped, unless the participant has already begun."""
    return end + MARGIN if any(end == stop for _, stop in exchange.speech) else end


def _spelt(words: str) -> str:
    """Letters alone, so that "8, 5", "85" and "eight five" are the same."""
    return re.sub("[^a-z]", "", re.sub("[0-9]", lambda d: NUMBER_WORDS[int(d[0])], words.lower()))
