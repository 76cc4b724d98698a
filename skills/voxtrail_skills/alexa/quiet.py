"""The quiet minute that Alexa plays while a recorder listens. An SSML break lasts ten seconds at
most, so it has to be a sound file: MPEG-2 layer III, 24 kHz, 48 kbit/s, as Alexa requires."""

from functools import cache

RATE = 24_000
LONGEST_SECONDS = 240
TONE_HZ = 880
TONE_SECONDS = 0.6
FRAME_SECONDS = 576 / RATE


def quiet_then_tone(seconds: int) -> bytes:
    silent_frame, tone = _pieces()
    return silent_frame * round(seconds / FRAME_SECONDS) + tone


@cache
def _pieces() -> tuple[bytes, bytes]:
    """Without a bit reservoir each frame stands alone, so any length is made by repeating one."""
    import av
    import numpy as np

    time = np.arange(int(TONE_SECONDS * RATE)) / RATE
    tone = 0.4 * np.sin(2 * np.pi * TONE_HZ * time) * np.sin(np.pi * time / TONE_SECONDS)
    samples = np.concatenate([np.zeros(RATE // 10), tone]).astype(np.float32)
    sound = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
    sound.sample_rate = RATE

    encoder = av.CodecContext.create("libmp3lame", "w")
    encoder.sample_rate, encoder.layout, encoder.format = RATE, "mono", "fltp"
    encoder.bit_rate, encoder.options = 48_000, {"reservoir": "0"}
    frames = [bytes(packet) for packet in (*encoder.encode(sound), *encoder.encode(None))]
    return frames[0], b"".join(frames[4:])
