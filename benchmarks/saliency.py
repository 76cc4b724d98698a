"""Chunk saliency on real speech with a planted difference, and the borrowed acoustic figures.

Half of the speakers' voices are altered. Finding that tests the code, and says nothing of MCI.
"""

from collections.abc import Callable, Mapping, Sequence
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
LEAST_SECONDS = 12  # of a recording to plant in

Alteration = Callable[..., Samples]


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


def dragging(audio: Samples, start: float = 0, end: float = np.inf) -> Samples:
    """Slower and lower, like a tape at 70% of its speed."""
    time = np.arange(len(audio)) / RATE
    played = np.where((time >= start) & (time < end), start + 0.7 * (time - start), time)
    return np.interp(played, time, audio).astype(np.float32)


def hear(analyzer: Analyzer, recordings: Sequence[Samples]) -> list[Speech | None]:
    clips = [Clip(audio, transcript="not needed") for audio in recordings]
    analyses = analyzer.analyze(clips, features=[FeatureSet.SPEECH_EMBEDDING])
    return [listen(analysis, audio) for analysis, audio in zip(analyses, recordings, strict=True)]


def trained(analyzer: Analyzer, speakers: Mapping[str, Samples], alter: Alteration) -> VoiceModel:
    """Every second speaker is altered throughout."""
    labels = [index % 2 for index in range(len(speakers))]
    pairs = zip(speakers.values(), labels, strict=True)
    speech = hear(analyzer, [alter(audio) if ill else audio for audio, ill in pairs])
    frame = pd.DataFrame({"person": list(speakers), "time": 0, "label": labels})
    return train_voice_model(frame, speech.__getitem__, simulated=True)


def planted(
    analyzer: Analyzer, model: VoiceModel, speakers: Mapping[str, Samples], alter: Alteration
) -> tuple[float, float]:
    """How often the most salient stretch is centred in the planted one, and how often by chance."""
    random, hits, chance = np.random.default_rng(0), [], []
    long = [each for each in speakers.items() if len(each[1]) >= LEAST_SECONDS * RATE]
    for speaker, audio in (each for each in long for _ in range(2)):
        start = random.uniform(0, len(audio) / RATE - PLANTED_SECONDS)
        (speech,) = hear(analyzer, [alter(audio, start, start + PLANTED_SECONDS)])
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
    speakers = voices("speech-an4", "speech-harper-valley", "speech-librispeech")
    report.note("speakers", len(speakers))
    for name, alter in {"dragging": dragging, "faint tremor": with_tremor}.items():
        model = trained(analyzer, speakers, alter)
        result = model.evaluation.result("state")
        assert result is not None
        accuracy = result.figures["balanced_accuracy"].value
        report.at_least(f"{name} throughout: balanced accuracy", accuracy, 0.8)
        found, chance = planted(analyzer, model, speakers, alter)
        located = f"4 s of {name}: holds the most salient stretch"
        if alter is dragging:
            report.at_least(located, 100 * found, 90, "%")
        else:  # shows the limit: the encoder barely hears it in two seconds
            report.note(located, 100 * found, "%")
        report.note(f"4 s of {name}: by chance", 100 * chance, "%")

    figures = borrowed_figures(analyzer)
    for name in ACOUSTICS:
        report.note(f"{name}: mean of {figures[name].count()} speakers", figures[name].mean())
        report.note(f"{name}: standard deviation", figures[name].std())
    report.finish()
