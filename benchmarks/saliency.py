"""Chunk saliency on real speech with a planted difference, and the borrowed acoustic figures.

Half of the speakers get an artificial tremor. Finding it tests the code, and says nothing of MCI.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
import pandas as pd

from benchmarks.data import DATA
from benchmarks.report import Report
from voxtrail_analytics.saliency.acoustics import ACOUSTICS, acoustic_measures
from voxtrail_analytics.saliency.ovbm import Speech, VoiceModel, listen, train_voice_model
from voxtrail_analytics.speech.activity import find_speech
from voxtrail_analytics.speech.analysis import Clip, FeatureSet
from voxtrail_analytics.speech.analyzer import Analyzer
from voxtrail_analytics.speech.audio import RATE, Samples, decode

PLANTED_SECONDS = 4


def voices(*names: str, most: float = 24) -> dict[str, Samples]:
    """Up to `most` seconds of each speaker, joined from their recordings without the silences."""
    found = {}
    for name in names:
        for speaker, rows in pd.read_csv(DATA / name / "manifest.csv").groupby("speaker"):
            audio = np.zeros(0, np.float32)
            for file in rows["file"]:
                if len(audio) < most * RATE:
                    audio = np.append(audio, find_speech(decode(DATA / name / file), ()).joined)
            audio = audio[: round(most * RATE)]
            found[f"{name} {speaker}"] = 0.5 * audio / np.abs(audio).max()
    return found


def with_tremor(audio: Samples, start: float = 0, end: float = np.inf) -> Samples:
    """Pitch wavers by 6% and loudness by 30%, six times a second."""
    time = np.arange(len(audio)) / RATE
    wave = np.sin(2 * np.pi * 6 * (time - start)) * ((time >= start) & (time < end))
    warped = np.interp(time + 0.06 / (2 * np.pi * 6) * wave, time, audio)
    return (warped * (1 + 0.3 * wave)).astype(np.float32)


def hear(analyzer: Analyzer, recordings: Sequence[Samples]) -> list[Speech | None]:
    clips = [Clip(audio, transcript="not needed") for audio in recordings]
    analyses = analyzer.analyze(clips, features=[FeatureSet.SPEECH_EMBEDDING])
    return [listen(analysis, audio) for analysis, audio in zip(analyses, recordings, strict=True)]


def tremor_model(analyzer: Analyzer, speakers: Mapping[str, Samples]) -> VoiceModel:
    """Every second speaker has the tremor throughout."""
    labels = [index % 2 for index in range(len(speakers))]
    pairs = zip(speakers.values(), labels, strict=True)
    speech = hear(analyzer, [with_tremor(audio) if ill else audio for audio, ill in pairs])
    frame = pd.DataFrame({"person": list(speakers), "time": 0, "label": labels})
    return train_voice_model(frame, speech.__getitem__, simulated=True)


def planted(
    analyzer: Analyzer, model: VoiceModel, speakers: Mapping[str, Samples], seed: int = 0
) -> tuple[float, float]:
    """How often the most salient stretch is centred in the planted one, and how often by chance."""
    random, hits, chance = np.random.default_rng(seed), [], []
    for speaker, audio in speakers.items():
        start = random.uniform(0, len(audio) / RATE - PLANTED_SECONDS)
        (speech,) = hear(analyzer, [with_tremor(audio, start, start + PLANTED_SECONDS)])
        reading = model.read(speaker, speech)
        stretches = sorted(reading.stretches if reading else [], key=lambda each: -each.log_odds)
        inside = [0 <= (s.start + s.end) / 2 - start <= PLANTED_SECONDS for s in stretches] or [0]
        hits.append(inside[0])
        chance.append(fmean(inside))
    return fmean(hits), fmean(chance)


def borrowed_figures(analyzer: Analyzer) -> pd.DataFrame:
    """A row for each speaker of connected speech: the mean over their recordings."""
    rows = []
    for name in ("speech-harper-valley", "speech-librispeech"):
        for row in pd.read_csv(DATA / name / "manifest.csv").itertuples():
            text = " ".join(word for word in row.text.split() if word[0] not in "[<")
            clip = Clip(decode(DATA / name / row.file), transcript=text)
            (analysis,) = analyzer.analyze([clip], features=[FeatureSet.TIMING, FeatureSet.EGEMAPS])
            features = {k: v for f in analysis.features.values() for k, v in f.as_dict().items()}
            if measures := acoustic_measures(features):
                rows.append({"speaker": f"{name} {row.speaker}", **measures})
    return pd.DataFrame(rows).groupby("speaker").mean()


if __name__ == "__main__":
    report, analyzer = Report(), Analyzer()
    speakers = voices(16, ["speech-an4"])
    model = tremor_model(analyzer, speakers)
    report.note("speakers", len(speakers))
    result = model.evaluation.result("state")
    assert result is not None
    accuracy = result.figures["balanced_accuracy"].value
    report.at_least("tremor throughout: balanced accuracy by speaker", accuracy, 0.8)
    found, chance = planted(analyzer, model, speakers)
    report.at_least("4 s of tremor in 16 s: holds the most salient stretch", 100 * found, 90, "%")
    report.note("4 s of tremor in 16 s: by chance", 100 * chance, "%")

    figures = borrowed_figures(analyzer)
    for name in ACOUSTICS:
        report.note(f"{name}: mean of {figures[name].count()} speakers", figures[name].mean())
        report.note(f"{name}: standard deviation", figures[name].std())
    report.finish()
