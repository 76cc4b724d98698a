"""Runs every model over a session's answers, each once and on their speech alone."""

import gc
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
import torch

from voxtrail_analytics.speech import measures
from voxtrail_analytics.speech.activity import Span, Speech, find_speech
from voxtrail_analytics.speech.alignment import Heard, place_words
from voxtrail_analytics.speech.analysis import (
    Analysis,
    Chunk,
    Clip,
    Expect,
    Features,
    FeatureSet,
    Problem,
    Word,
)
from voxtrail_analytics.speech.audio import FRAME, RATE, Samples
from voxtrail_analytics.speech.embeddings import SpeechEmbedder, TextEmbedder, Vectors
from voxtrail_analytics.speech.kernels import Hardware
from voxtrail_analytics.speech.quality import find_problems
from voxtrail_analytics.speech.recognition import Recogniser
from voxtrail_analytics.speech.settings import SpeechSettings

T = TypeVar("T")

# The most speech that Whisper hears at once. Sentences gain from context; lists do not.
_WINDOWS = dict.fromkeys(Expect, 8 * RATE) | {Expect.SPEECH: 10 * RATE}
EMBEDDING_WINDOW = 10 * RATE
# The most speech that all threads decode at once in 16 bits, which bounds the memory.
_DECODING = 160 * RATE
_CHUNK_FRAMES = 100
_PEAKS = 200
_SMILE = (FeatureSet.EGEMAPS, FeatureSet.COMPARE)
_ACOUSTIC = (*_SMILE, FeatureSet.SPEECH_EMBEDDING)
# Where speech starts and stops is still plain in a clipped or very short recording.
_HIDES_TIMING = (Problem.NO_SPEECH, Problem.TOO_QUIET, Problem.NOISY)


@dataclass(eq=False)
class _Answer:
    """A clip on its way through the models."""

    clip: Clip
    speech: Speech
    #: The speech as the recogniser hears it, and its windows.
    paced: Speech
    windows: list[Span]
    problems: list[Problem]
    words: list[Word] = field(default_factory=list)
    smiles: dict[FeatureSet, Future[Features]] = field(default_factory=dict)
    pooled: list[Future[tuple[Vectors, list[Chunk]]]] = field(default_factory=list)

    @property
    def text(self) -> str:
        supplied = self.clip.transcript
        return " ".join(word.word for word in self.words) if supplied is None else supplied


class Analyzer:
    """Loads each model when it is first needed, and keeps it."""

    def __init__(self, settings: SpeechSettings | None = None) -> None:
        self.settings = settings or SpeechSettings()
        self.hardware = Hardware.choose(self.settings)
        self._threads = self.settings.threads or _cores()

    @property
    def text_version(self) -> str:
        """The version of what `embed_texts` returns."""
        return self._text_embedder.version

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """A row for each text. An empty text's row is NaN."""
        return self._submit(self._text_embedder, texts).result()

    def analyze(
        self, clips: Sequence[Clip], features: Iterable[FeatureSet] = FeatureSet
    ) -> list[Analysis]:
        """Give a whole session at once, which is faster. No answer affects another's result."""
        wanted = [*dict.fromkeys(map(FeatureSet, features))]
        answers = list(self._pool.map(_prepare, clips))
        if any(answer.speech.spans for answer in answers):
            self._load(wanted, recogniser=any(answer.windows for answer in answers))
        # The long jobs go first, so that the short ones fill the gaps between them.
        batches = [self._submit(_recognise, self._recogniser, b) for b in self._batches(answers)]
        for answer in sorted(answers, key=lambda answer: -len(answer.speech.joined)):
            if not answer.problems:
                self._start_acoustics(answer, wanted)
        heard = defaultdict(list)
        for batch in batches:
            for answer, word in batch.result():
                heard[answer].append(word)
        for answer in answers:
            answer.words = place_words(heard[answer], answer.paced)
            if not answer.text.strip():
                answer.problems = [Problem.NO_SPEECH]
        texts = [answer.text for answer in answers]
        embed = FeatureSet.TEXT_EMBEDDING in wanted and any(texts)
        vectors = self.embed_texts(texts) if embed else [None] * len(texts)
        return [self._finish(a, wanted, v) for a, v in zip(answers, vectors, strict=True)]

    def _load(self, wanted: Sequence[FeatureSet], *, recogniser: bool) -> None:
        """Largest first and before any work, so that their peaks of memory do not add up."""
        for model, needed in (
            ("_recogniser", recogniser),
            ("_text_embedder", FeatureSet.TEXT_EMBEDDING in wanted),
            ("_speech_embedder", FeatureSet.SPEECH_EMBEDDING in wanted),
        ):
            if needed and model not in vars(self):
                getattr(self, model)
                gc.collect()  # cycles in the original model keep its file mapped

    def _batches(self, answers: Sequence[_Answer]) -> list[list[tuple[_Answer, Span]]]:
        """Windows of like length end together, so that few steps decode a nearly empty batch."""
        windows = [(answer, window) for answer in answers for window in answer.windows]
        windows.sort(key=lambda each: each[1][0] - each[1][1])
        # Each window also holds a second or two of padding.
        sizes = [end - start + 2 * RATE for _, (start, end) in windows]
        most = _DECODING * 2 // self.hardware.dtype.itemsize // self._threads
        count = max(-(-sum(sizes) // most), self._threads)
        batches: dict[int, list[tuple[_Answer, Span]]] = {}
        for window, before in zip(windows, np.cumsum([0, *sizes]), strict=False):
            batches.setdefault(before * count // sum(sizes), []).append(window)
        return [*batches.values()]

    def _start_acoustics(self, answer: _Answer, wanted: Sequence[FeatureSet]) -> None:
        if FeatureSet.SPEECH_EMBEDDING in wanted:
            answer.pooled = [
                self._submit(_embed, self._speech_embedder, answer.speech, window)
                for window in answer.speech.windows(EMBEDDING_WINDOW)
            ]
        for name in _SMILE:
            if name in wanted and self.settings.opensmile:
                answer.smiles[name] = self._submit(self._smiles[name], answer.speech.joined)

    def _finish(
        self, answer: _Answer, wanted: Sequence[FeatureSet], text_vector: Vectors | None
    ) -> Analysis:
        clip, text, problems = answer.clip, answer.text, answer.problems
        spans = [] if Problem.NO_SPEECH in problems else answer.speech.spans
        speech = [(start / RATE, end / RATE) for start, end in spans]
        pooled = [] if problems else [window.result() for window in answer.pooled]
        found: dict[FeatureSet, Features] = {}
        missing: dict[FeatureSet, str] = {}
        lexical = measures.lexical(text)
        for name in wanted:
            if name in _ACOUSTIC and problems:
                missing[name] = problems[0]
            elif name in answer.smiles:
                found[name] = answer.smiles[name].result()
            elif name in _SMILE:
                missing[name] = "opensmile_off"
            elif name is FeatureSet.SPEECH_EMBEDDING:
                totals = np.sum([total for total, _ in pooled], axis=0)
                found[name] = Features.of(totals[:-1] / totals[-1], self._speech_embedder.version)
            elif name is FeatureSet.TIMING:
                if hiding := [problem for problem in problems if problem in _HIDES_TIMING]:
                    missing[name] = hiding[0]
                else:
                    found[name] = measures.timing(speech, clip.exclude, text)
            elif lexical is None:
                missing[name] = Problem.NO_SPEECH
            elif name is FeatureSet.LEXICAL:
                found[name] = lexical
            elif text_vector is not None:
                found[name] = Features.of(text_vector, self.text_version)
        return Analysis(
            seconds=len(clip.audio) / RATE,
            text=text,
            words=answer.words,
            speech=speech,
            pauses=measures.pauses_between(speech, clip.exclude),
            peaks=_peaks(clip.audio),
            problems=problems,
            features=found,
            missing=missing,
            chunks=[chunk for _, chunks in pooled for chunk in chunks],
            recogniser=self._recogniser.version if clip.transcript is None else "supplied",
        )

    def _submit(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._pool.submit(torch.inference_mode()(job), *arguments)

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        # A job to a core, not a matrix shared among cores: openSMILE cannot be shared, and small
        # products share badly.
        return ThreadPoolExecutor(self._threads, "speech", torch.set_num_threads, (1,))

    @cached_property
    def _recogniser(self) -> Recogniser:
        return self._submit(lambda: Recogniser(self.settings.whisper, self.hardware)).result()

    @cached_property
    def _speech_embedder(self) -> SpeechEmbedder:
        with torch.no_grad():
            return SpeechEmbedder(self.settings.audio_model, self.hardware)

    @cached_property
    def _text_embedder(self) -> TextEmbedder:
        with torch.no_grad():
            return TextEmbedder(self.settings.text_model, self.hardware)

    @cached_property
    def _smiles(self) -> dict[FeatureSet, Callable[[Samples], Features]]:
        from voxtrail_analytics.speech.smile import Smile

        return {name: Smile(name) for name in _SMILE}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _prepare(clip: Clip) -> _Answer:
    speech = find_speech(np.asarray(clip.audio, np.float32), clip.exclude)
    paced = speech.with_pauses()
    windows = paced.windows(_WINDOWS[clip.expect]) if clip.transcript is None else []
    return _Answer(clip, speech, paced, windows, find_problems(speech))


def _recognise(
    recogniser: Recogniser, batch: Sequence[tuple[_Answer, Span]]
) -> list[tuple[_Answer, Heard]]:
    heard = recogniser([(a.paced.joined[slice(*window)], a.clip.expect) for a, window in batch])
    return [
        (answer, word.later(start))
        for (answer, (start, _)), words in zip(batch, heard, strict=True)
        for word in words
    ]


def _embed(embedder: SpeechEmbedder, speech: Speech, window: Span) -> tuple[Vectors, list[Chunk]]:
    """The last layer's sum with the number of frames appended, and the middle layer's chunks."""
    last, middle = embedder(speech.joined[slice(*window)])
    edges = np.linspace(0, len(last), max(round(len(last) / _CHUNK_FRAMES), 1) + 1).astype(int)
    chunks = []
    for first, after in pairwise(edges):
        start, end = speech.clip_times(window[0] + first * FRAME, window[0] + after * FRAME)
        values = middle[first:after].mean(0).tolist()
        seconds = (after - first) * FRAME / RATE
        chunks.append(Chunk(start=start, end=end, seconds=seconds, values=values))
    return np.append(last.sum(0), len(last)), chunks


def _peaks(audio: Samples) -> list[float]:
    slices = np.array_split(audio, _PEAKS)
    return [round(float(np.abs(each).max()), 3) for each in slices if len(each)]
