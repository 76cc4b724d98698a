"""The speech benchmark's recordings, and how a transcript is judged.

Every second speaker of each data set is for tuning. Figures are reported on the others.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import jiwer
import numpy as np

from benchmarks.data import DATA
from voxtrail_analytics.speech.analysis import Clip, Expect
from voxtrail_analytics.speech.audio import RATE, Samples, decode

Split = Literal["tune", "report"]

# Each item's answer: its seconds, half of them silence, and the utterances that fill it.
SESSION = (
    (8, "date"), (30, "phrases"), (30, "phrases"), (20, "numbers"), (24, "digits"),
    (24, "digits"), (30, "numbers"), (4, "phrases"), (8, "sentences"), (3, "phrases"),
    (14, "sentences"), (3, "phrases"), (8, "phrases"), (30, "phrases"), (25, "phrases"),
    (60, "phrases"), (60, "phrases"), (50, "prose"),
)  # fmt: skip
_EXPECT = {
    "date": Expect.DATE, "numbers": Expect.NUMBERS, "digits": Expect.NUMBERS,
    "phrases": Expect.WORDS, "sentences": Expect.SPEECH, "prose": Expect.SPEECH,
}  # fmt: skip
_ROOM_NOISE = 10 ** (-65 / 20)


@dataclass(frozen=True)
class Utterance:
    clip: Clip
    text: str


@cache
def corpus(name: str, split: Split) -> list[Utterance]:
    """The recordings of "an4", "fsdd", "librispeech" or "harper-valley", as they are."""
    utterances = []
    for row in _rows(name, "manifest.csv", split):
        expect = Expect.NUMBERS if name in ("an4", "fsdd") else Expect.SPEECH
        clip = Clip(_audio(name, row["file"]), Expect.DATE if row.get("kind") == "date" else expect)
        utterances.append(Utterance(clip, row["text"]))
    return utterances


def session(
    split: Split, plan: Sequence[tuple[int, str]] = SESSION, *, silence: bool = True
) -> list[Utterance]:
    """Answers made of human speech. Without silence they hold the same speech, end to end."""
    random = np.random.default_rng(0)
    pools = _pools(split)
    answers = []
    for seconds, kind in plan:
        pieces, room = [], seconds * RATE // 2
        while room > RATE // 4:
            fitting = [piece for piece in pools[kind] if len(piece[0]) <= room + RATE // 4]
            if not fitting:
                break
            pieces.append(fitting[random.integers(len(fitting))])
            room -= len(pieces[-1][0])
        spoken = sum(len(audio) for audio, _ in pieces)
        gaps = (random.dirichlet(np.full(len(pieces) + 1, 4)) * spoken * silence).astype(int)
        audio = np.concatenate(
            [np.pad(audio, (gap, 0)) for (audio, _), gap in zip(pieces, gaps, strict=False)]
            + [np.zeros(gaps[-1], np.float32)]
        )
        audio += np.random.default_rng(1).normal(0, _ROOM_NOISE, len(audio)).astype(np.float32)
        answers.append(Utterance(Clip(audio, _EXPECT[kind]), " ".join(t for _, t in pieces)))
    return answers


def word_error(utterances: Sequence[Utterance], texts: Sequence[str]) -> float:
    """Per cent, after the normaliser that Whisper's own figures use."""
    return 100 * jiwer.wer([_normal(u.text) for u in utterances], [_normal(t) for t in texts])


def wrong_answers(utterances: Sequence[Utterance], texts: Sequence[str]) -> int:
    return sum(figures(u.text) != figures(t) for u, t in zip(utterances, texts, strict=True))


def figures(text: str) -> str:
    """An answer without its formatting: "fifty one oh six" and "51-06" are both "5106"."""
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\b(of|the)\b", "", text.lower())
    text = re.sub(r"\b(oh|o)\b", "zero", re.sub(r"(?<=[a-z])-(?=[a-z])", " ", text))
    # Whisper's normaliser does not know "ninth", and drops the zero of "02173".
    text = re.sub(r"\b0(?=\d)", "0,", text.replace("ninth", "nine,"))
    text = re.sub(r"(and )?(1/2|a half)\b|(?<=\d\d)\.5\b(?!\.\d)", " half", text)
    phrases = [_number_normaliser()(phrase) for phrase in re.split(r"[^\w ]", text)]
    text = re.sub(r"(?<=\d)(st|nd|rd|th|s)\b", "", " ".join(phrases))
    return re.sub(r"\W", "", re.sub(r"\bone\b", "1", text))


def _normal(text: str) -> str:
    return _text_normaliser()(text).strip()


@cache
def _text_normaliser():  # noqa: ANN202
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    return EnglishTextNormalizer({"ok": "okay", "alright": "all right"})


@cache
def _number_normaliser():  # noqa: ANN202
    return _text_normaliser().standardize_numbers


@cache
def _pools(split: Split) -> dict[str, list[tuple[Samples, str]]]:
    def trimmed(name: str, expect: Expect) -> list[tuple[Samples, str]]:
        chosen = [u for u in corpus(name, split) if u.clip.expect is expect]
        return [(_trimmed(u.clip.audio), u.text) for u in chosen]

    calls = []
    for row in _rows("harper-valley", "segments.csv", split):
        if not re.search(r"[\[<]", row["text"]):
            start, end = (int(float(row[edge]) * RATE) for edge in ("start", "end"))
            calls.append((_audio("harper-valley", row["file"])[start:end], row["text"]))
    return {
        "date": trimmed("an4", Expect.DATE),
        "numbers": trimmed("an4", Expect.NUMBERS),
        "digits": trimmed("fsdd", Expect.NUMBERS),
        "phrases": [call for call in calls if len(call[0]) <= 1.5 * RATE],
        "sentences": [call for call in calls if len(call[0]) > 1.5 * RATE],
        "prose": trimmed("librispeech", Expect.SPEECH),
    }


def _trimmed(audio: Samples) -> Samples:
    loud = np.flatnonzero(np.abs(audio) > 0.05 * np.abs(audio).max())
    return audio[max(loud[0] - RATE // 20, 0) : loud[-1] + RATE // 20]


def _rows(name: str, table: str, split: Split) -> list[dict[str, str]]:
    def read(table: str) -> list[dict[str, str]]:
        with (DATA / f"speech-{name}" / table).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    speakers = sorted({row["speaker"] for row in read("manifest.csv")})[split == "tune" :: 2]
    return [row for row in read(table) if row["speaker"] in speakers]


@cache
def _audio(name: str, file: str) -> Samples:
    return decode(DATA / f"speech-{name}" / file)
