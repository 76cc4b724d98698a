"""Sounds, and files as recorders write them."""

import io

import av
import numpy as np

from voxtrail_analytics.speech.audio import RATE


class _Pipe(io.RawIOBase):
    """Cannot seek, so a muxer cannot go back to write the length, just as in a browser."""

    def __init__(self):
        self.data = bytearray()

    def writable(self):
        return True

    def write(self, data):
        self.data += data
        return len(data)


def encode(samples, container, codec, *, rate=RATE, channels=1, live=False, options=None):
    """16 kHz mono samples as a file's bytes."""
    file = _Pipe() if live else io.BytesIO()
    with av.open(file, "w", container, options=options or {}) as output:
        layout = {1: "mono", 2: "stereo"}[channels]
        stream = output.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.tile(samples, (channels, 1)), "fltp", layout)
        frame.sample_rate, frame.pts = RATE, 0
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return bytes(file.data) if live else file.getvalue()


def tone(hertz, seconds, level=0.3):
    time = np.arange(round(seconds * RATE)) / RATE
    return (level * np.sin(2 * np.pi * hertz * time)).astype(np.float32)


def hiss(seconds, level=0.001):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE)).astype(np.float32)


def with_gaps(pieces, seconds):
    """The pieces with a gap before each and after the last, in a quiet room."""
    gap = np.zeros(round(seconds * RATE), np.float32)
    audio = np.concatenate([*(x for piece in pieces for x in (gap, piece)), gap])
    return audio + hiss(len(audio) / RATE, 0.0003)


def not_speech():
    """Ten seconds of each, by name."""
    beat = np.arange(10 * RATE) % RATE < 0.3 * RATE
    time = np.arange(10 * RATE) / RATE
    sounds = {
        "silence": np.zeros(10 * RATE),
        "hiss": hiss(10, 0.02),
        "rumble": np.convolve(hiss(10, 0.01), np.ones(60), "same"),
        "bursts": hiss(10, 0.1) * beat,
        "hum": sum(tone(60 * k, 10, 0.05 / k) for k in range(1, 12)) + hiss(10),
        "tone": tone(440, 10),
        "beeps": tone(220, 10) * beat + hiss(10),
        "buzzer": sum(tone(150 * k, 10, 0.1 / k) for k in range(1, 15)) * beat + hiss(10),
        "siren": 0.3 * np.sin(2 * np.pi * (100 * time + 40 * time**2)),
        "melody": np.concatenate([tone(hertz, 0.25) for hertz in [262, 330, 392, 523] * 10]),
    }
    return {name: sound.astype(np.float32) for name, sound in sounds.items()}
