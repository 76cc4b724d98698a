"""A simulated person's answers as sound, in a synthetic voice at their own pace."""

from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np

from voxtrail_analytics.speech.audio import RATE, Samples
from voxtrail_analytics.speech.voice import Voice, synthesize_all

from .person import Person

USUAL_PACE = 2.41  # words a second
ROOM_NOISE = 3e-4


def record(person: Person, visit: int, answers: Mapping[int, Sequence[str]]) -> dict[int, Samples]:
    """A recording for each item that has any words in its turns."""
    state = person.visit(visit)
    turns = [(item, text) for item, texts in answers.items() for text in texts if text.strip()]
    # The prompts' voice stands in for women: the other one takes several times as long to make.
    voice = Voice.MAN if person.sex == "male" else Voice.PROMPT
    pace = state.words_per_second / USUAL_PACE
    sounds = synthesize_all([text for _, text in turns], voice, pace=pace)
    random = np.random.default_rng([crc32(person.seed.encode()), visit])
    pieces: dict[int, list[np.ndarray]] = {}
    for (item, _), sound in zip(turns, sounds, strict=True):
        pause = np.zeros(round(RATE * state.pause_seconds * random.lognormal(0.4, 0.4)))
        pieces.setdefault(item, []).extend([pause, sound])
    joined = {item: np.concatenate([*each, np.zeros(RATE // 2)]) for item, each in pieces.items()}
    return {
        item: (sound + random.normal(0, ROOM_NOISE, len(sound))).astype(np.float32)
        for item, sound in joined.items()
    }
