"""The one decoder. Every recording becomes 16 kHz mono floats here, or is refused."""

import io
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from voxtrail_analytics.errors import InputError

Samples = NDArray[np.float32]

RATE = 16_000
FRAME = 320  # samples in a frame of Whisper or of wav2vec 2.0
MAX_SECONDS = 60 * 60
MAX_BYTES = 2 * 10**9
SUFFIXES = (".wav", ".flac", ".mp3", ".m4a", ".mp4", ".ogg", ".oga", ".opus", ".webm")

# FFmpeg also reads playlists, which would let an upload name other files and hosts.
_DEMUXERS = "wav,flac,mp3,mov,ogg,matroska"
_CODEC_DELAY = 0.2  # seconds by which a whole file may fall short of its header
_CUT_SHORT = "is cut short; copy or record it again"


def probe(source: Path | bytes, *, name: str = "", max_seconds: float = MAX_SECONDS) -> float:
    """A recording's length in seconds, from its packets: a quick check that decodes nothing."""
    with _opened(source, name) as (file, container):
        stream = container.streams.audio[0]
        stated = _stated_seconds(file, container)
        seconds = 0.0
        for packet in container.demux(stream):
            if packet.pts is not None:
                end = packet.pts + (packet.duration or 0) - (stream.start_time or 0)
                seconds = max(seconds, float(end * packet.time_base))
                _check_length(seconds, max_seconds)
        if seconds < stated - _CODEC_DELAY or _lacks_its_end(file, container.format.name):
            raise _Refusal(_CUT_SHORT)
        if not seconds:
            raise _Refusal("holds no sound")
        return seconds


def decode(source: Path | bytes, *, name: str = "", max_seconds: float = MAX_SECONDS) -> Samples:
    """The first audio track, with its channels averaged. `name` is what an error calls it."""
    probe(source, name=name, max_seconds=max_seconds)
    with _opened(source, name) as (_, container):
        blocks, length = [], 0
        for block in _resampled(container.decode(audio=0)):
            blocks.append(block)
            length += len(block)
            _check_length(length / RATE, max_seconds)  # timestamps can understate it
        if not length:
            raise _Refusal("holds no sound")
        samples = np.concatenate(blocks)
        if not np.isfinite(samples).all():
            raise _Refusal("is damaged: some samples are not numbers")
        return samples


def to_wav(samples: Samples) -> bytes:
    """A 16-bit WAV file, which every browser plays."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes((samples * 32768).round().clip(-32768, 32767).astype("<i2").tobytes())
    return file.getvalue()


class _Refusal(Exception):
    """What is wrong with a file, worded to follow its name."""


@contextmanager
def _opened(source: Path | bytes, name: str) -> Iterator[tuple[BinaryIO, InputContainer]]:
    """The file and its container. Whatever fails inside leaves as an `InputError`."""
    name = name or (str(source) if isinstance(source, Path) else "The recording")
    fault = "is not a whole WAV, FLAC, MP3, M4A, OGG or WebM file"
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            size = file.seek(0, io.SEEK_END)
            if not size:
                raise _Refusal("is empty")
            if size > MAX_BYTES:
                raise _Refusal(f"is larger than the limit of {MAX_BYTES // 10**9} GB")
            file.seek(0)
            options = {"format_whitelist": _DEMUXERS}
            with av.open(file, "r", options=options, metadata_errors="replace") as container:
                if not container.streams.audio:
                    raise _Refusal("has no audio track")
                fault = "is damaged or cut short; copy or record it again"
                yield file, container
    except _Refusal as refusal:
        raise InputError(f"{name} {refusal}.") from None
    except av.FFmpegError as error:
        raise InputError(f"{name} {fault}.") from error
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error


def _check_length(seconds: float, limit: float) -> None:
    if seconds > limit + _CODEC_DELAY:
        raise _Refusal(f"is longer than the limit of {limit / 60:g} minutes")


def _stated_seconds(file: BinaryIO, container: InputContainer) -> float:
    """The length that the header promises. A browser's recorder promises none."""
    stream = container.streams.audio[0]
    if container.format.name == "mp3" and not _counts_its_frames(file):
        return 0.0  # FFmpeg would guess from the first frames' bit rate
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0


def _counts_its_frames(mp3: BinaryIO) -> bool:
    tag = _peek(mp3, 0, 10)
    tag_size = sum(byte << 7 * i for i, byte in enumerate(tag[:5:-1])) if tag[:3] == b"ID3" else 0
    first_frame = _peek(mp3, tag_size, 64)
    return b"Xing" in first_frame or b"Info" in first_frame


def _lacks_its_end(file: BinaryIO, format_name: str) -> bool:
    """FFmpeg takes a WAV or Ogg file's length from what is left of it, so look at the bytes."""
    size = file.seek(0, io.SEEK_END)
    if format_name == "wav":
        promised = int.from_bytes(_peek(file, 4, 4), "little")
        # A recorder that writes to a pipe cannot know the size, and puts a huge one.
        return size < promised <= MAX_BYTES
    if format_name == "ogg":
        tail = _peek(file, max(size - 2**16, 0), 2**16)
        page = tail[tail.rfind(b"OggS\0") :]
        return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    return False


def _peek(file: BinaryIO, offset: int, count: int) -> bytes:
    position = file.tell()
    file.seek(offset)
    data = file.read(count)
    file.seek(position)
    return data


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[Samples]:
    # A headset that connects in mid-recording changes the rate or the number of channels.
    for _, run in groupby(frames, lambda f: (f.sample_rate, f.layout.name, f.format.name)):
        resampler = av.AudioResampler("flt", rate=RATE, frame_size=RATE)
        for frame in chain(run, [None]):
            for block in resampler.resample(frame):
                # FFmpeg's own downmix makes stereo 3 dB louder than the same sound in mono.
                yield block.to_ndarray().reshape(block.samples, -1).mean(axis=1, dtype=np.float32)
