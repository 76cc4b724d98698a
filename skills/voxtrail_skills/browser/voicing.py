"""Makes the sound of the interviewer's lines, in a worker."""

from collections.abc import Sequence

import numpy as np

from voxtrail_analytics.speech import voice
from voxtrail_analytics.speech.audio import RATE, Samples

# The voice learned from sentences, and slurs the first sound of a word that stands alone: "guitar"
# comes out as "the tar". So such a word is said at the end of a sentence, which is then cut off.
LEAD_IN = "The next word on the list is:"
LEAD_IN_ENDS = (1.2, 1.8)  # seconds, at the voice's own rate
SHORTEST_BREAK = 0.1
SOFT_ONSET = 0.2  # an "s" or an "h" may be as quiet as the break before it
FRAME = RATE // 100


def say_sentences(texts: Sequence[str], rate: float) -> list[Samples]:
    return [_trimmed(sound) for sound in voice.synthesize_all(texts, voice.Voice.PROMPT, pace=rate)]


def say_words(words: Sequence[str], rate: float) -> list[Samples]:
    sentences = voice.synthesize_all(
        [f"{LEAD_IN} {word}." for word in words], voice.Voice.PROMPT, pace=rate
    )
    cut = [_after_lead_in(sound, rate) for sound in sentences]
    unbroken = [f"{word}." for word, sound in zip(words, cut, strict=True) if sound is None]
    alone = iter(say_sentences(unbroken, rate))
    return [next(alone) if sound is None else _trimmed(sound) for sound in cut]


def _after_lead_in(sound: Samples, rate: float) -> Samples | None:
    """None if there is no clear break to cut at."""
    levels = sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME).std(axis=1)
    edges = np.flatnonzero(np.diff(levels < levels.max() / 30, prepend=False, append=False))
    breaks = [
        (start, end)
        for start, end in edges.reshape(-1, 2) * FRAME / RATE
        if LEAD_IN_ENDS[0] < start * rate < LEAD_IN_ENDS[1] and end - start >= SHORTEST_BREAK
    ]
    if not breaks or breaks[0][1] * RATE >= len(levels) * FRAME:
        return None
    start, end = breaks[0]
    return sound[round(max(start + SHORTEST_BREAK / 2, end - SOFT_ONSET) * RATE) :]


def _trimmed(sound: Samples) -> Samples:
    """Without its own silences, so that a list's words start at even intervals."""
    audible = np.flatnonzero(abs(sound) > abs(sound).max() / 100)
    return sound[audible[0] : audible[-1] + 1]
