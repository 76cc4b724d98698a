"""A session's speech as OVBM takes it: a row every two seconds from each biomarker."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from voxtrail_analytics.saliency.evidence import Provenance
from voxtrail_analytics.speech.analysis import Analysis, Chunk, FeatureSet
from voxtrail_analytics.speech.audio import RATE, Samples

from .chunks import STEP_SECONDS

if TYPE_CHECKING:
    from .resnet import Network

# The paper's four words, by axis, in any form that a description of the picture might use.
COOKIE_THEFT = {
    "context": ("kitchen", r"kitchens?"),
    "uniqueness": ("tipping", r"tip(s|ped|ping)?"),
    "inference": ("jar", r"jars?"),
    "salience": ("overflow", r"over[- ]?flow(s|ed|ing)?"),
}


class Biomarker(BaseModel, frozen=True):
    """One source of features. A model reads speech only from the sources that it learnt from."""

    version: str
    title: str
    axis: str | None = None  # the axis that it fills on its own
    provenance: Provenance = Provenance.PROXY


@dataclass(frozen=True, eq=False)
class Speech:
    """The answers' speech joined in the order asked, without the silences."""

    items: np.ndarray  # each step's item
    spans: np.ndarray  # each step's start and end within that item's recording
    features: Mapping[Biomarker, np.ndarray]  # steps x features; the shared encoder comes first


def listen(
    analyses: Mapping[int, Analysis],
    *,
    networks: Sequence["Network"] = (),
    audio: Mapping[int, Samples] | None = None,
    cookie_theft: bool = False,
) -> Speech | None:
    """One session's analyses by item; None if they hold no usable speech.

    Pre-trained `networks` need each item's `audio`. `cookie_theft` is for descriptions of that
    picture, and adds whether each of the paper's four words was said.
    """
    versions = {
        item: analysis.features[FeatureSet.SPEECH_EMBEDDING].version
        for item, analysis in sorted(analyses.items())
        if analysis.chunks and FeatureSet.SPEECH_EMBEDDING in analysis.features
    }
    if len(set(versions.values())) != 1:  # no speech, or vectors that cannot be compared
        return None
    steps = [(item, chunk) for item in versions for chunk in analyses[item].chunks]
    encoder = Biomarker(version=versions[steps[0][0]], title="the shared speech encoder")
    features = {encoder: np.array([chunk.values for _, chunk in steps], dtype=np.float32)}
    if networks:
        if audio is None:
            raise ValueError("Pre-trained networks need the audio.")
        clips = [_voiced(audio[item], analyses[item], chunk) for item, chunk in steps]
        features |= {network.biomarker: network.embed(clips) for network in networks}
    if cookie_theft:
        text = " ".join(analysis.text for analysis in analyses.values())
        filled = {biomarker.axis for biomarker in features}
        for axis, (word, forms) in COOKIE_THEFT.items():
            if axis not in filled:
                said = bool(re.search(rf"\b{forms}\b", text, re.IGNORECASE))
                marker = Biomarker(version="1", title=f'"{word}" in the transcript', axis=axis)
                features[marker] = np.full((len(steps), 1), said, dtype=np.float32)
    return Speech(
        items=np.array([item for item, _ in steps]),
        spans=np.array([(chunk.start, chunk.end) for _, chunk in steps]),
        features=features,
    )


def _voiced(audio: Samples, analysis: Analysis, chunk: Chunk) -> Samples:
    """The step's speech alone, so that no network learns from silence or from a prompt."""
    pieces = [
        audio[round(max(start, chunk.start) * RATE) : round(min(end, chunk.end) * RATE)]
        for start, end in analysis.speech
    ]
    return np.resize(np.concatenate(pieces), STEP_SECONDS * RATE)
