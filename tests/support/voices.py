"""Made-up encoder output for testing the voice model: noise, a voice print and an optional sign."""

import numpy as np
import pandas as pd

from voxtrail_analytics.saliency.ovbm import Speech
from voxtrail_analytics.saliency.ovbm.speech import Biomarker

ENCODER = Biomarker(version="test", title="a test encoder")
WIDTH = 32
SIGN = np.random.default_rng(0).normal(0, 0.6, WIDTH)


def speech(seed, sign=0.0, *, steps=14, voice=0.0, item=18):
    """`sign` is how strongly impairment shows: one number, or one for each step."""
    rows = np.random.default_rng(seed).normal(size=(steps, WIDTH)) + voice
    rows += np.outer(np.broadcast_to(sign, steps), SIGN)
    spans = 2.0 * np.column_stack([np.arange(steps), np.arange(steps) + 1])
    return Speech(np.full(steps, item), spans, {ENCODER: rows.astype(np.float32)})


def recorded_study(people=24, visits=2, *, sign=1.0, voices=0.3, seed=0):
    """A frame in which every second person is impaired, and each session's speech."""
    random, rows, heard = np.random.default_rng(seed), [], []
    for person in range(people):
        voice = random.normal(0, voices, WIDTH)
        for visit in range(visits):
            rows.append({"person": f"P{person}", "time": visit / 4, "score": 28 - 6 * (person % 2)})
            heard.append(speech((seed, person, visit), sign * (person % 2), voice=voice))
    return pd.DataFrame(rows), heard
