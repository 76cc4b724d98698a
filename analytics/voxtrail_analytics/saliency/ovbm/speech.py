"""Speech as OVBM takes it: a row every two seconds from each biomarker."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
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
_SPANS, _FEATURES = "ovbm/1/spans", "ovbm/1/features/"


class Biomarker(BaseModel, frozen=True):
    """One source of features. A model reads speech only from the sources that it learnt from."""

    version: str
    title: str
    axis: str = ""  # the axis that it fills on its own; the shared encoder has none
    provenance: Provenance = Provenance.PROXY


@dataclass(frozen=True, eq=False)
class Speech:
    """One recording's speech, or a session's in the order asked, without the silences."""

    items: np.ndarray  # each step's item
    spans: np.ndarray  # each step's start and end within its recording
    features: Mapping[Biomarker, np.ndarray]  # steps x features

    @classmethod
    def join(cls, recordings: Iterable["Speech | None"]) -> "Speech | None":
        """With the biomarkers that all have. None if there is no speech, or they share none."""
        parts = [part for part in recordings if part]
        shared = set.intersection(*(set(part.features) for part in parts)) if parts else set()
        if not shared:
            return None
        return cls(
            np.concatenate([part.items for part in parts]),
            np.vstack([part.spans for part in parts]),
            {each: np.vstack([part.features[each] for part in parts]) for each in shared},
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        """One recording's, for a safetensors file."""
        return {_SPANS: self.spans} | {
            _FEATURES + biomarker.model_dump_json(): rows.astype(np.float16)
            for biomarker, rows in self.features.items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], item: int) -> "Speech | None":
        if _SPANS not in arrays:
            return None
        features = {
            Biomarker.model_validate_json(key.removeprefix(_FEATURES)): rows.astype(np.float32)
            for key, rows in arrays.items()
            if key.startswith(_FEATURES)
        }
        return cls(np.full(len(arrays[_SPANS]), item), arrays[_SPANS], features)

    def with_cookie_theft(self, transcript: str) -> "Speech":
        """Adds whether each of the paper's words was said, unless a network listens for it."""
        features, filled = dict(self.features), {biomarker.axis for biomarker in self.features}
        for axis, (word, forms) in COOKIE_THEFT.items():
            if axis not in filled:
                said = bool(re.search(rf"\b{forms}\b", transcript, re.IGNORECASE))
                marker = Biomarker(version="1", title=f'"{word}" in the transcript', axis=axis)
                features[marker] = np.full((len(self.items), 1), said, dtype=np.float32)
        return replace(self, features=features)


def listen(
    analysis: Analysis, audio: Samples, networks: Sequence["Network"] = (), *, item: int = 1
) -> Speech | None:
    """One analysed recording; None if it holds no usable speech."""
    embedding = analysis.features.get(FeatureSet.SPEECH_EMBEDDING)
    if embedding is None or not analysis.chunks:
        return None
    encoder = Biomarker(version=embedding.version, title="the shared speech encoder")
    features = {encoder: np.array([chunk.values for chunk in analysis.chunks], dtype=np.float32)}
    for network in networks:
        clips = [_voiced(audio, analysis, chunk) for chunk in analysis.chunks]
        features[network.biomarker] = network.embed(clips)
    spans = np.array([(chunk.start, chunk.end) for chunk in analysis.chunks])
    return Speech(np.full(len(spans), item), spans, features)


def _voiced(audio: Samples, analysis: Analysis, chunk: Chunk) -> Samples:
    """The step's speech alone, so that no network learns from silence or from a prompt."""
    pieces = [
        audio[round(max(start, chunk.start) * RATE) : round(min(end, chunk.end) * RATE)]
        for start, end in analysis.speech
    ]
    return np.resize(np.concatenate(pieces), STEP_SECONDS * RATE)
