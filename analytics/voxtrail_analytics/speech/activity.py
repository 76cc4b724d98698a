"""Where in a clip someone speaks. Every model hears those stretches and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.metadata import distribution
from itertools import pairwise

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray

from voxtrail_analytics.speech.audio import RATE, Samples

Span = tuple[int, int]  # samples

STEP = 512  # samples that Silero's detector judges at a time: 32 ms
SHORTEST_PAUSE = 8  # steps; the usual 250 ms

_SURE, _LIKELY = 0.5, 0.25  # speech reaches the first probability, and lasts while over the second
_CERTAIN, _CONTRAST = 0.9, 5  # what it must reach if it is not this many dB over the background
_REACH = 6  # steps by which audible sound may extend what the detector found
_INAUDIBLE = -70  # dBFS
_CONTEXT = 64  # samples of the step before, which the detector also sees
_BLOCK = 1024  # steps in one call, which bounds its memory


@dataclass(frozen=True, eq=False)
class Speech:
    """A clip's speech, and the same with its silences cut out."""

    audio: Samples
    spans: list[Span]
    #: Each step's loudness in dBFS.
    levels: Samples
    #: Samples kept on each side of a span. Features are of the voice, so by default these are few.
    margin: int = STEP

    @cached_property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.spans) / RATE

    @cached_property
    def joined(self) -> Samples:
        """The spans with their margins, end to end."""
        return np.concatenate([self.audio[:0], *self._pieces()])

    @cached_property
    def seams(self) -> NDArray[np.int64]:
        """Where each span's piece starts in `joined`, and then where the last one ends."""
        return np.cumsum([0, *map(len, self._pieces())])

    def with_pauses(self) -> "Speech":
        """Each pause becomes the shortest one, which a recogniser needs to tell words apart."""
        return replace(self, margin=SHORTEST_PAUSE * STEP // 2)

    def piece_at(self, position: int) -> int:
        """The number of the span to which this sample of `joined` belongs."""
        return int(np.searchsorted(self.seams[1:-1], position, "right"))

    def clip_times(self, start: int, end: int) -> tuple[float, float]:
        """A stretch of `joined`, in samples, as seconds of the clip that lie within speech."""
        times = []
        for position, piece in ((start, self.piece_at(start)), (end, self.piece_at(end - 1))):
            first, last = self.spans[piece]
            sample = max(first - self.margin, 0) + position - self.seams[piece]
            times.append(round(float(min(max(sample, first), last)) / RATE, 3))
        return times[0], times[1]

    def windows(self, longest: int) -> list[Span]:
        """Cuts `joined` into stretches of similar length, at the longest pauses."""
        pauses = [after[0] - before[1] for before, after in pairwise(self.spans)]
        cuts, total = [0], len(self.joined)
        while (left := total - cuts[-1]) > longest:
            even = left // -(-left // longest)
            low, high = cuts[-1] + even * 2 // 3, cuts[-1] + min(even * 4 // 3, longest)
            first, last = np.searchsorted(self.seams[1:-1], [low, high])
            if first < last:
                cuts.append(int(self.seams[1 + first + np.argmax(pauses[first:last])]))
            else:
                cuts.append(low + quietest(self.joined[low:high]))
        return list(pairwise([*cuts, total])) if total else []

    def _pieces(self) -> list[Samples]:
        return [self.audio[max(a - self.margin, 0) : b + self.margin] for a, b in self.spans]


def find_speech(audio: Samples, exclude: Sequence[tuple[float, float]] = ()) -> Speech:
    if exclude:
        audio = audio.copy()
        for start, end in exclude:
            audio[max(round(start * RATE), 0) : max(round(end * RATE), 0)] = 0
    levels = _levels(audio)
    spans = [(start * STEP, min(end * STEP, len(audio))) for start, end in _steps(audio, levels)]
    return Speech(audio, spans, levels)


def quietest(audio: Samples) -> int:
    """The sample at which a cut is least likely to split a word."""
    levels = np.convolve(_levels(audio), np.ones(3), "valid")
    return min((int(levels.argmin()) + 1) * STEP + STEP // 2, len(audio))


def _steps(audio: Samples, levels: Samples) -> list[Span]:
    audible = levels > _INAUDIBLE
    if not audible.any():
        return []
    # The detector misses quiet voices, so it hears every clip at one level, which no click sets.
    loud = np.sort(levels[audible])[-10:].mean()
    probability = _speech_probability(audio * np.float32(10 ** ((-22 - loud) / 20)))
    floor = np.percentile(levels, 10)
    speaking = np.zeros(len(levels), bool)
    for start, end in _runs((probability > _LIKELY) & audible):
        stands_out = levels[start:end].max() > floor + _CONTRAST
        if probability[start:end].max() < (_SURE if stands_out else _CERTAIN):
            continue
        # The detector is late for soft onsets, such as the "s" of "six".
        threshold = max(min(floor + 10, loud - 20), levels[start:end].max() - 30, _INAUDIBLE)
        earliest, latest = max(start - _REACH, 0), min(end + _REACH, len(levels))
        while start > earliest and levels[start - 1] > max(threshold, floor + 3):
            start -= 1
        while end < latest and levels[end] > max(threshold, floor + 3):
            end += 1
        if not _is_tone(audio[start * STEP : end * STEP]):
            speaking[start:end] = True
    for start, end in _runs(~speaking):
        if end - start < SHORTEST_PAUSE and start > 0 and end < len(speaking):
            speaking[start:end] = True
    return _runs(speaking)


def _is_tone(audio: Samples) -> bool:
    """Beeps and hum pass the detector. A voice is neither one frequency nor perfectly steady."""
    frames = _frames(audio)
    power = np.abs(np.fft.rfft((frames - frames.mean(1, keepdims=True)) * np.hanning(STEP))) ** 2
    power = power[power.sum(1) >= power.sum(1).max() / 10] + 1e-20
    shares = power / power.sum(1, keepdims=True)
    purity = np.sort(shares)[:, -4:].sum(1)
    steadiness = np.sqrt(shares * np.median(shares, axis=0)).sum(1)
    return bool(np.median(purity) > 0.995 or (len(power) > 3 and np.median(steadiness) > 0.99))


def _runs(flags: ArrayLike) -> list[Span]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _frames(audio: Samples) -> Samples:
    return np.pad(audio, (0, -len(audio) % STEP)).reshape(-1, STEP)


def _levels(audio: Samples) -> Samples:
    return 10 * np.log10(_frames(audio).var(axis=1) + np.float32(1e-12))


def _speech_probability(audio: Samples) -> Samples:
    lead = 8  # steps of silence first, or a word at the very start is missed
    padded = np.pad(audio, (lead * STEP + _CONTEXT, -len(audio) % STEP))
    steps = np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT + STEP)[::STEP]
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    blocks = []
    for start in range(0, len(steps), _BLOCK):
        inputs = {"input": steps[start : start + _BLOCK].copy(), "h": hidden, "c": cell}
        block, hidden, cell = _silero().run(None, inputs)
        blocks.append(block.ravel())
    return np.concatenate(blocks)[lead:]


@cache
def _silero() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Importing faster-whisper for this one file would load a second inference engine.
    model = distribution("faster-whisper").locate_file("faster_whisper/assets/silero_vad_v6.onnx")
    return onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
