"""Timing and lexical measures. Whisper drops most fillers, so none is counted."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from voxtrail_analytics.speech.analysis import Features

Stretch = tuple[float, float]

_WORD = re.compile(r"\d+(?:st|nd|rd|th)?|[^\W\d_]+(?:'[^\W\d_]+)*")
_FILLER = re.compile(r"u+[hm]+|e+r+m*|a+h+|h+m+|m+h*m+")
_PRONOUNS = re.compile(
    r"(i|me|my|mine|you|yours?|he|him|his|she|hers?|its?|we|us|ours?|they|them|theirs?"
    r"|\w+sel(f|ves))('\w+)?"
)
_VAGUE = re.compile(r"(some|any)?things?|stuff|whatever|whatsit|thingy|some(one|body|where|how)")
_DIVERSITY_WINDOW = 20  # words


def pauses_between(speech: Sequence[Stretch], exclude: Sequence[Stretch]) -> list[Stretch]:
    """The silences inside an answer. One in which a prompt was played is not a pause."""
    gaps = [(before[1], after[0]) for before, after in pairwise(speech)]
    return [(a, b) for a, b in gaps if not any(start < b and end > a for start, end in exclude)]


def timing(speech: Sequence[Stretch], exclude: Sequence[Stretch], text: str) -> Features:
    pauses = [end - start for start, end in pauses_between(speech, exclude)]
    speaking = sum(end - start for start, end in speech)
    answering = speaking + sum(pauses)
    onset = speech[0][0]
    asked = max((min(end, onset) for start, end in exclude if start <= onset), default=0)
    words = words_spoken(text)
    return _features(
        "timing/1",
        latency=onset - max(asked, 0),
        speech_seconds=speaking,
        answer_seconds=answering,
        pause_count=len(pauses),
        pause_seconds=sum(pauses),
        mean_pause=fmean(pauses) if pauses else None,
        longest_pause=max(pauses, default=None),
        pause_share=sum(pauses) / answering,
        speech_rate=words / answering,
        articulation_rate=words / speaking,
    )


def lexical(text: str) -> Features | None:
    """None for a text without words. It needs no audio, so it serves typed answers too."""
    words = _words(text)
    if not words:
        return None
    total, counts = len(words), Counter(words)
    once = sum(count == 1 for count in counts.values()) / len(counts)
    windows = [words[i : i + _DIVERSITY_WINDOW] for i in range(total - _DIVERSITY_WINDOW + 1)]
    return _features(
        "lexical/1",
        word_count=total,
        distinct_words=len(counts),
        type_token_ratio=len(counts) / total,
        moving_type_token_ratio=fmean(len(set(w)) / len(w) for w in windows) if windows else None,
        brunet_index=total ** (len(counts) ** -0.165),
        honore_statistic=100 * math.log(total) / (1 - once) if once < 1 else None,
        mean_word_length=fmean(map(len, words)),
        pronoun_share=sum(bool(_PRONOUNS.fullmatch(word)) for word in words) / total,
        vague_word_share=sum(bool(_VAGUE.fullmatch(word)) for word in words) / total,
        immediate_repeats=sum(a == b for a, b in pairwise(words)),
    )


def words_spoken(text: str) -> int:
    """About how many words were said, whether a number is written "93" or "ninety three"."""
    return sum(map(_spoken_length, _words(text)))


def _words(text: str) -> list[str]:
    words = _WORD.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return [word for word in words if not _FILLER.fullmatch(word)]


def _spoken_length(word: str) -> int:
    digits = "".join(filter(str.isdecimal, word))
    if len(digits) == 2 and (digits[0] == "1" or digits[1] == "0"):
        return 1
    return len(digits) or 1


def _features(version: str, **values: float | None) -> Features:
    return Features(values=[*values.values()], names=(*values,), version=version)
