"""What the decoder's attention shows: when each token was said, and what speech it passed over."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.signal import find_peaks

from voxtrail_analytics.speech.activity import Span, Speech
from voxtrail_analytics.speech.analysis import Word
from voxtrail_analytics.speech.audio import FRAME, RATE, Samples

_ATTENDED = 0.006  # a token's share of attention on each frame, over 80 ms
_AUDIBLE = 25  # dB under the loudest frame
_DIP, _SHORTEST_GAP = 18, 11  # between two words said apart, the sound falls by dB for frames
_SHORTEST_WORD = 16  # audible frames
_NEXT_WORD = 40  # frames from the start of one word of a number to the middle of the next
_LONGEST_TAIL = 50  # frames for which a word may go on after the last look at it

Weights = NDArray[np.float32]


class Heard(NamedTuple):
    """A word, timed in samples of what the recogniser was given."""

    word: str
    start: int
    #: Where the decoder looked most, which is surely within the word. Its edges are less sure.
    focus: int
    end: int

    def later(self, by: int) -> "Heard":
        return Heard(self.word, self.start + by, self.focus + by, self.end + by)


def place_words(heard: Sequence[Heard], speech: Speech) -> list[Word]:
    """Times in the clip. A word's edge next to a pause is that pause's edge."""
    heard = sorted(heard, key=lambda each: each.focus)  # rising within a window, so none swap
    pieces = [*(speech.piece_at(each.focus) for each in heard), len(speech.spans)]
    words: list[Word] = []
    for index, (word, start, middle, end) in enumerate(heard):
        piece, following = pieces[index : index + 2]
        if index == 0 or pieces[index - 1] < piece:
            start = speech.seams[piece]
        if following > piece:
            # "Eighty ... six" is one word, and goes on past a pause.
            last = min(speech.piece_at(max(middle, end - 2 * speech.margin)), following - 1)
            end = speech.seams[last + 1]
        since, until = speech.clip_times(max(start, speech.seams[piece]), max(end, middle + 1))
        since = max(since, words[-1].end if words else 0)
        words.append(Word(word=word, start=since, end=max(until, round(since + FRAME / RATE, 3))))
    return words


def focus(weights: Weights, start: int, end: int) -> int:
    """The sample between these that a token's heads looked at most."""
    looked = weights.mean(0)[start // FRAME : end // FRAME]
    return start + int(looked.argmax()) * FRAME if len(looked) else start


def token_edges(weights: Weights) -> list[int]:
    """Shares the frames among the tokens, in order, given (heads, tokens, frames) of attention.

    Returns the sample at which each token starts, and then the end.
    """
    weights = weights / (weights.sum(-1, keepdims=True) + 1e-9)
    weights = (weights - weights.mean(1, keepdims=True)) / (weights.std(1, keepdims=True) + 1e-9)
    fit = median_filter(weights.mean(0), size=(1, 5), mode="nearest")
    totals = np.pad(fit.cumsum(1), ((0, 0), (1, 0)))
    # gains[token][frame]: the best fit of the tokens before, if this one starts at that frame.
    best, gains = totals[0], []
    for total in totals[1:]:
        gains.append(best - total)
        best = np.maximum.accumulate(gains[-1]) + total
    edges = [fit.shape[1]]
    for gain in reversed(gains):
        edges.append(int(gain[: edges[-1] + 1].argmax()))
    return [edge * FRAME for edge in (0, *reversed(edges))]


def passed_over(weights: Weights, words: Sequence[int], audio: Samples) -> list[Span]:
    """The stretches of sound that none of these tokens looked at, cut where the sound dips.

    `words` is how many words each token stands for: "226" is three, and looks at the first alone.
    """
    frames = np.resize(audio, (weights.shape[-1], FRAME))
    levels = 10 * np.log10(uniform_filter1d(frames.var(1), _SHORTEST_GAP).clip(1e-12))
    audible = levels > levels.max() - _AUDIBLE
    # A token that comes before skipped speech also glances over it, so far looks do not count.
    looked = uniform_filter1d(weights.mean(0), 4)
    after = np.arange(len(levels)) - looked.argmax(-1)[:, None]
    near = np.abs(after) < _LONGEST_TAIL // 2
    attended = (looked * near).max(0, initial=0) > _ATTENDED
    attended |= ((after >= 0) & (after < (np.array(words)[:, None] - 1) * _NEXT_WORD)).any(0)
    dips, _ = find_peaks(-levels, prominence=_DIP)
    stretches: list[Span] = []
    for start, end in pairwise([0, *dips.tolist(), len(levels)]):
        if looks := np.flatnonzero(attended[start:end] & audible[start:end]).tolist():
            tail = start + looks[-1] + 1
            if audible[tail:end].sum() < _LONGEST_TAIL:
                continue
            start = tail + int(levels[tail : tail + _LONGEST_TAIL // 2].argmin())
        if stretches and stretches[-1][1] == start:
            start = stretches.pop()[0]
        stretches.append((start, end))
    long_enough = [(a, b) for a, b in stretches if audible[a:b].sum() >= _SHORTEST_WORD]
    return [(a * FRAME, len(audio) if b == len(levels) else b * FRAME) for a, b in long_enough]
