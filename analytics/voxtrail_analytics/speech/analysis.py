"""What the analyzer is given, and what it returns."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, ConfigDict

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import Samples


class Expect(StrEnum):
    """The kind of answer that a question invites. The recogniser is told nothing more."""

    SPEECH = "speech"
    NUMBERS = "numbers"
    DATE = "date"
    WORDS = "words"


class FeatureSet(StrEnum):
    TIMING = "timing"
    LEXICAL = "lexical"
    EGEMAPS = "egemaps"
    COMPARE = "compare"
    SPEECH_EMBEDDING = "speech_embedding"
    TEXT_EMBEDDING = "text_embedding"

    @classmethod
    def parse(cls, text: str) -> list[Self]:
        """From "all", "none", or names with commas between."""
        names = text.lower().replace(",", " ").split()
        if unknown := set(names) - {*cls, "all", "none"}:
            raise InputError(
                f"There is no feature set {min(unknown)}. Choose from {', '.join(cls)}."
            )
        return [name for name in cls if name in names or "all" in names]


class Problem(StrEnum):
    """Why a recording's features are missing."""

    NO_SPEECH = "no_speech"
    TOO_QUIET = "too_quiet"
    CLIPPED = "clipped"
    NOISY = "noisy"
    TOO_SHORT = "too_short"

    @property
    def advice(self) -> str:
        """A line for the coordinator."""
        return {
            "no_speech": "No speech was heard. Check that the right microphone is on.",
            "too_quiet": "The voice is too quiet. Move the microphone closer.",
            "clipped": "The voice is distorted. Move the microphone away or turn its level down.",
            "noisy": "The room is too noisy. Turn off any television or fan.",
            "too_short": "There is too little speech to measure the voice, as in one short word.",
        }[self]


@dataclass(frozen=True, eq=False)
class Clip:
    """One answer, from the end of its prompt, as `audio.decode` returns it."""

    audio: Samples
    expect: Expect = Expect.SPEECH
    #: Stretches, in seconds, that are not the participant's: a prompt, a nudge, a wake word.
    #: They reach no model, and count neither as speech nor as pauses.
    exclude: tuple[tuple[float, float], ...] = ()
    #: A transcript that a person supplied. The recogniser then does not run.
    transcript: str | None = None


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Word(_Result):
    word: str
    start: float
    end: float


class Features(_Result):
    """One feature set. An embedding has no names; a measure that is undefined is None."""

    values: list[float | None]
    names: tuple[str, ...] = ()
    #: What made it. Compare only features of the same version.
    version: str

    @classmethod
    def of(cls, values: Samples, version: str, names: tuple[str, ...] = ()) -> Self:
        finite = [value if math.isfinite(value) else None for value in values.tolist()]
        return cls(values=finite, names=names, version=version)

    def as_dict(self) -> dict[str, float | None]:
        return dict(zip(self.names, self.values, strict=True))


class Chunk(_Result):
    """The frames of the speech model's middle layer, averaged over about two seconds of speech."""

    start: float
    end: float
    #: Seconds of speech, without the silences between `start` and `end`.
    seconds: float
    values: list[float]


class Analysis(_Result):
    """Everything measured on one clip. Times are seconds from its start."""

    format: int = 1
    seconds: float
    text: str
    words: list[Word]
    speech: list[tuple[float, float]]
    pauses: list[tuple[float, float]]
    #: The waveform's outline, for drawing: the loudest sample of each of up to 200 slices.
    peaks: list[float]
    problems: list[Problem]
    #: Each set that was asked for is either in `features`, or in `missing` with the reason.
    features: dict[FeatureSet, Features]
    missing: dict[FeatureSet, str]
    #: Present with `FeatureSet.SPEECH_EMBEDDING`, from the same pass.
    chunks: list[Chunk]
    #: The recogniser's version, or "supplied".
    recogniser: str
