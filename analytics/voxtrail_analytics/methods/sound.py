"""A sample's sound, with every other voice cut out."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voxtrail_analytics.methods.cache import stamp
from voxtrail_analytics.methods.corpus import Sample, Span
from voxtrail_analytics.speech.audio import MAX_SECONDS, RATE, Samples, decode


class Sound(NamedTuple):
    recording: Path
    spans: tuple[Span, ...]

    @classmethod
    def of(cls, sample: Sample, within: Span | None = None) -> "Sound":
        assert sample.recording, "a run leaves out the samples that have no recording"
        first, last = within or (0, MAX_SECONDS)
        floor = ((0, MAX_SECONDS),) if sample.floor is None else sample.floor
        spans = ((max(start, first), min(end, last)) for start, end in floor)
        return cls(sample.recording, tuple(span for span in spans if span[0] < span[1]))

    @property
    def key(self) -> tuple[str, tuple[Span, ...]]:
        """For the cache: the same for a copy of the file, and never for a changed one."""
        return _content(*stamp(self.recording)[0]), self.spans

    def whole(self) -> Samples:
        return _decoded(*stamp(self.recording)[0])

    def joined(self) -> Samples:
        return cut(self.whole(), self.spans)

    def others(self) -> tuple[Span, ...]:
        """The rest of the recording."""
        return without([(0, len(self.whole()) / RATE)], self.spans)


def cut(audio: Samples, spans: Sequence[Span]) -> Samples:
    pieces = (audio[round(start * RATE) : round(end * RATE)] for start, end in spans)
    return np.concatenate([audio[:0], *pieces])


def without(spans: Sequence[Span], holes: Sequence[Span]) -> tuple[Span, ...]:
    left = []
    for start, end in spans:
        for first, last in sorted(holes):
            left.append((start, min(first, end)))
            start = max(start, last)
        left.append((start, end))
    return tuple((start, end) for start, end in left if start < end)


@lru_cache(maxsize=100_000)
def _content(path: str, *_version: int) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=1)  # a recording's sentences are asked for in a row
def _decoded(path: str, *_version: int) -> Samples:
    return decode(Path(path))
