"""Speech analysis against the papers' stack and the fastest peer's. See docs/speech.md.

    python -m benchmarks.speech [speed] [papers] [length] [accuracy] [embeddings] [--split tune]

Each stack runs in a process of its own, with the same models, threads and outputs. It is timed
with its models loaded, after a warm-up on other audio.
"""

import argparse
import os
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from multiprocessing import get_context
from typing import Any

import numpy as np

from benchmarks.report import Report
from benchmarks.speech_data import SESSION, Split, corpus, session, word_error, wrong_answers
from voxtrail_analytics.speech.analysis import Clip, FeatureSet
from voxtrail_analytics.speech.audio import RATE
from voxtrail_analytics.speech.settings import SpeechSettings

PARTS = ("speed", "papers", "length", "accuracy", "embeddings")
# The papers' stack takes minutes over a session, so it runs on every third answer.
THIRD = slice(None, None, 3)


@dataclass(frozen=True)
class Bench:
    split: Split
    threads: int
    report: Report

    def speed(self) -> None:
        whole, dense = self._clips, [u.clip for u in session(self.split, silence=False)]
        self.report.note("session: audio", _seconds(whole), "s")
        peer, peer_dense = self._time("peer", whole, dense)[0]
        (ours, ours_dense), memory = self._time("ours", whole, dense)
        (ours_int8,), memory_int8 = self._time("ours", whole, precision="int8")
        self.report.note("session: (b) peer stack", peer, "s")
        self.report.note("session: (c) ours", ours, "s")
        self.report.at_least("ours against (b)", peer / ours, 5, "x")
        self.report.note("ours against (b), without silence", peer_dense / ours_dense, "x")
        self.report.note("ours against (b), without bfloat16", peer / ours_int8, "x")
        self.report.at_most("peak memory", memory, 3, "GB")
        self.report.at_most("peak memory, without bfloat16", memory_int8, 3, "GB")

    def papers(self) -> None:
        clips = self._clips[THIRD]
        (papers,), (ours,) = self._time("papers", clips)[0], self._time("ours", clips)[0]
        self.report.note("every third answer: audio", _seconds(clips), "s")
        self.report.note("every third answer: (a) papers' stack", papers, "s")
        self.report.note("ours against (a)", papers / ours, "x")

    def length(self) -> None:
        minutes = [u.clip for u in session(self.split, [(60, "phrases")] * 30)]
        long = replace(minutes[0], audio=np.concatenate([clip.audio for clip in minutes]))
        (*short, whole), memory = self._time("ours", *([clip] for clip in minutes[:3]), [long])
        one, thirty = sum(short) / _seconds(minutes[:3]) * 60, whole / _seconds([long]) * 60
        self.report.note("time an audio minute, 1-minute recording", one, "s")
        self.report.note("time an audio minute, 30-minute recording", thirty, "s")
        self.report.at_most("30 minutes against 1, for each minute", thirty / one, 1.2, "x")
        self.report.at_most("peak memory, 30-minute recording", memory, 3, "GB")

    def accuracy(self) -> None:
        sets = {n: corpus(n, self.split) for n in ("librispeech", "harper-valley", "an4", "fsdd")}
        clips = [[u.clip for u in utterances] for utterances in sets.values()]
        peer, ours = (_apart(_transcribe, name, self._settings, clips) for name in ("peer", "ours"))
        totals = np.zeros(2)
        for (name, said), theirs, mine in zip(sets.items(), peer, ours, strict=True):
            if name in ("an4", "fsdd"):
                label = f"{name}: wrong of {len(said)}"
                wrong = wrong_answers(said, theirs), wrong_answers(said, mine)
                totals += wrong
                self.report.note(f"{label}, (b)", wrong[0])
                self.report.at_most(f"{label}, ours", wrong[1], wrong[0] / 2)
            else:
                label, error = f"{name}: word error", word_error(said, theirs)
                self.report.note(f"{label}, (b)", error, "%")
                self.report.at_most(f"{label}, ours", word_error(said, mine), error + 1, "%")
        self.report.at_most("an4 and fsdd together: wrong, ours", totals[1], totals[0] / 2)

    def embeddings(self) -> None:
        speech, text = _apart(_cosines, self._settings, self._clips)
        self.report.at_least("speech embedding: least cosine with float32", speech, 0.999)
        self.report.at_least("text embedding: least cosine with float32", text, 0.999)

    @cached_property
    def _clips(self) -> list[Clip]:
        return [utterance.clip for utterance in session(self.split)]

    @property
    def _settings(self) -> SpeechSettings:
        given = SpeechSettings.from_environment()
        return given.model_copy(update={"threads": self.threads, "device": "cpu"})

    def _time(self, name: str, *jobs: list[Clip], **changes: str) -> tuple[list[float], float]:
        warm_up = session("tune" if self.split == "report" else "report", SESSION[:1])[0].clip
        return _apart(_timed, name, self._settings.model_copy(update=changes), warm_up, jobs)


def _apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def _stack(name: str, settings: SpeechSettings) -> Any:
    if name == "ours":
        from voxtrail_analytics.speech.analyzer import Analyzer

        return Analyzer(settings)
    from benchmarks.speech_peers import PapersStack, PeerStack

    return {"papers": PapersStack, "peer": PeerStack}[name](settings, settings.threads)


def _timed(
    name: str, settings: SpeechSettings, warm_up: Clip, jobs: Sequence[list[Clip]]
) -> tuple[list[float], float]:
    """Each job's seconds, and the process's peak memory in GB."""
    # One thread's processor time is its wall time on a quiet machine, and steadier on a busy one.
    clock = time.process_time if settings.threads == 1 else time.perf_counter
    stack, seconds = _stack(name, settings), []
    stack.analyze([warm_up])
    for clips in jobs:
        start = clock()
        stack.analyze(clips)
        seconds.append(clock() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def _transcribe(name: str, settings: SpeechSettings, sets: list[list[Clip]]) -> list[list[str]]:
    stack = _stack(name, settings)
    if name == "ours":
        return [[found.text for found in stack.analyze(clips, ())] for clips in sets]
    return [[stack.transcribe(clip.audio)[0] for clip in clips] for clips in sets]


def _cosines(settings: SpeechSettings, clips: list[Clip]) -> list[float]:
    """Against transformers in float32, given the same windows of speech and the same texts."""
    from voxtrail_analytics.speech.activity import find_speech
    from voxtrail_analytics.speech.analyzer import EMBEDDING_WINDOW

    ours, exact = _stack("ours", settings), _stack("papers", settings)
    sets = (FeatureSet.SPEECH_EMBEDDING, FeatureSet.TEXT_EMBEDDING)
    cosines = []
    for clip, found in zip(clips, ours.analyze(clips, sets), strict=True):
        if not found.missing:
            speech = find_speech(clip.audio)
            windows = [speech.joined[a:b] for a, b in speech.windows(EMBEDDING_WINDOW)]
            frames = np.concatenate([exact.speech_frames(window) for window in windows])
            pairs = zip(sets, (frames.mean(0), exact.text_embedding(found.text)), strict=True)
            cosines.append([_cosine(found.features[name].values, v) for name, v in pairs])
    return np.min(cosines, axis=0).tolist()


def _cosine(one: Any, other: Any) -> float:
    return float(np.dot(one, other) / np.linalg.norm(one) / np.linalg.norm(other))


def _seconds(clips: Sequence[Clip]) -> float:
    return sum(len(clip.audio) for clip in clips) / RATE


def main() -> None:
    parser = argparse.ArgumentParser(description="Speech analysis against its peers.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--split", choices=["report", "tune"], default="report")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    bench = Bench(arguments.split, arguments.threads, Report())
    for part in arguments.parts or PARTS:
        getattr(bench, part)()
    bench.report.finish()


if __name__ == "__main__":
    main()
