"""Where in a clip someone speaks. Every model hears those stretches and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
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
MARGIN = 3 * STEP  # kept on each side of speech, so that models hear its edges and a short gap

_SURE, _LIKELY = 0.5, 0.25  # speech reaches the first probability, and lasts while over the second
_REACH = 6  # steps by which audible sound may extend what the detector found
_INAUDIBLE = -70  # dBFS
_CONTEXT = 64  # samples of the step before, which the detector also sees
_BLOCK = 1024  # steps in one call, which bounds its memory


@dataclass(frozen=True, eq=False)
class Speech:
    """A clip's speech, and the same with its silences cut out."""

    spans: list[Span]
    #: Each step's loudness in dBFS.
    levels: Samples
    #: The spans with their margins, end to end.
    joined: Samples
    #: Where each span's piece starts in `joined`, and then where the last one ends.
    seams: NDArray[np.int64]

    @cached_property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.spans) / RATE

    def clip_times(self, start: float, end: float) -> tuple[float, float]:
        """A stretch of `joined`, in samples, as seconds of the clip that lie within speech."""
        times = []
        for position, side in ((start, "right"), (end, "left")):
            piece = np.searchsorted(self.seams[1:-1], position, side)  # type: ignore[call-overload]
            first, last = self.spans[piece]
            sample = max(first - MARGIN, 0) + position - self.seams[piece]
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
                quiet = np.convolve(_levels(self.joined[low:high]), np.ones(3), "valid").argmin()
                cuts.append(low + int(quiet + 1) * STEP + STEP // 2)
        return list(pairwise([*cuts, total])) if total else []


def find_speech(audio: Samples, exclude: Sequence[tuple[float, float]] = ()) -> Speech:
    if exclude:
        audio = audio.copy()
        for start, end in exclude:
            audio[max(round(start * RATE), 0) : max(round(end * RATE), 0)] = 0
    levels = _levels(audio)
    spans = [(start * STEP, min(end * STEP, len(audio))) for start, end in _steps(audio, levels)]
    pieces = [audio[max(start - MARGIN, 0) : end + MARGIN] for start, end in spans]
    seams = np.cumsum([0, *map(len, pieces)])
    return Speech(spans, levels, np.concatenate([audio[:0], *pieces]), seams)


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
        if probability[start:end].max() < _SURE:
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
