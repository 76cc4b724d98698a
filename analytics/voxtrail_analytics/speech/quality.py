"""Whether a recording is good enough to measure a voice from."""

import numpy as np

from voxtrail_analytics.speech.activity import STEP, Speech
from voxtrail_analytics.speech.analysis import Problem

QUIETEST = -50  # dBFS, of the louder syllables
LEAST_CONTRAST = 12  # dB between those and the background
MOST_CLIPPED = 0.005  # of the samples of speech
SHORTEST = 0.5  # seconds of speech

_FULL_SCALE = 0.97  # lossy codecs and resampling ripple a clipped wave's flat top
_MUTED = -110  # dBFS: excluded or gated, which says nothing of the room
_ENOUGH_STEPS = 45  # 1.5 s; a shorter clip may hold no background


def find_problems(speech: Speech) -> list[Problem]:
    if not speech.spans:
        return [Problem.NO_SPEECH]
    spoken = [speech.levels[start // STEP : -(-end // STEP)] for start, end in speech.spans]
    voice = np.percentile(np.concatenate(spoken), 90)
    heard = speech.levels[speech.levels > _MUTED]
    noisy = len(heard) >= _ENOUGH_STEPS and voice - np.percentile(heard, 5) < LEAST_CONTRAST
    checks = {
        Problem.TOO_QUIET: voice < QUIETEST,
        Problem.CLIPPED: np.mean(np.abs(speech.joined) >= _FULL_SCALE) > MOST_CLIPPED,
        Problem.NOISY: noisy,
        Problem.TOO_SHORT: speech.seconds < SHORTEST,
    }
    return [problem for problem, found in checks.items() if found]
