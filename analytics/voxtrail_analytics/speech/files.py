"""Analyses files in batches, so that a bad one harms no other and memory stays bounded."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.analysis import Analysis, Clip, Expect, FeatureSet
from voxtrail_analytics.speech.audio import RATE, decode
from voxtrail_analytics.speech.settings import SpeechSettings

if TYPE_CHECKING:
    from voxtrail_analytics.speech.analyzer import Analyzer

_BATCH_SAMPLES = 15 * 60 * RATE
_BATCH_FILES = 64


class FileAnalyzer:
    def __init__(self, settings: SpeechSettings, features: Sequence[FeatureSet] = ()) -> None:
        self._settings, self._features = settings, features

    def __call__(self, files: Iterable[tuple[Path, Expect]]) -> Iterator[Analysis | InputError]:
        """For each file in turn, its analysis or why it has none."""
        batch: list[Clip | InputError] = []
        for path, expect in files:
            try:
                batch.append(Clip(decode(path), expect))
            except InputError as error:
                batch.append(error)
            samples = sum(len(each.audio) for each in batch if isinstance(each, Clip))
            if samples >= _BATCH_SAMPLES or len(batch) == _BATCH_FILES:
                yield from self._analyze(batch)
                batch = []
        yield from self._analyze(batch)

    def _analyze(self, batch: Sequence[Clip | InputError]) -> list[Analysis | InputError]:
        clips = [each for each in batch if isinstance(each, Clip)]
        analyses = iter(self._analyzer.analyze(clips, self._features) if clips else ())
        return [next(analyses) if isinstance(each, Clip) else each for each in batch]

    @cached_property
    def _analyzer(self) -> "Analyzer":
        # Importing torch takes seconds, which a refusal should not wait for.
        from voxtrail_analytics.speech.analyzer import Analyzer

        return Analyzer(self._settings)
