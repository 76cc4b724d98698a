import io
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.recordings import encode, hiss, tone
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import RATE, decode, probe, to_wav

SOUND = tone(440, 3) + hiss(3, 0.01)
FRAGMENTS = {"movflags": "empty_moov+default_base_moof", "frag_duration": "500000"}
WITH_LENGTH = {
    "wav": lambda: encode(SOUND, "wav", "pcm_s16le"),
    "wav, 24-bit stereo": lambda: encode(SOUND, "wav", "pcm_s24le", rate=96_000, channels=2),
    "wav, telephone": lambda: encode(SOUND, "wav", "pcm_mulaw", rate=8000),
    "flac": lambda: encode(SOUND, "flac", "flac", rate=44_100),
    "mp3": lambda: encode(SOUND, "mp3", "libmp3lame", rate=44_100, channels=2),
    "m4a": lambda: encode(SOUND, "ipod", "aac", rate=22_050),
    "ogg": lambda: encode(SOUND, "ogg", "libopus", rate=48_000),
    "webm": lambda: encode(SOUND, "webm", "libopus", rate=48_000),
}
STREAMED = {
    "chrome": lambda: encode(SOUND, "webm", "libopus", rate=48_000, live=True),
    "firefox": lambda: encode(SOUND, "ogg", "libopus", rate=48_000, channels=2, live=True),
    "safari": lambda: encode(SOUND, "mp4", "aac", rate=48_000, live=True, options=FRAGMENTS),
    "piped wav": lambda: encode(SOUND, "wav", "pcm_s16le", live=True),
    "piped flac": lambda: encode(SOUND, "flac", "flac", live=True),
    "piped mp3": lambda: encode(SOUND, "mp3", "libmp3lame", live=True),
}
FILES = WITH_LENGTH | STREAMED


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_length_pitch_and_level(kind):
    data = FILES[kind]()
    audio = decode(data)
    assert audio.dtype == np.float32
    assert len(audio) / RATE == pytest.approx(3, abs=0.15)
    assert probe(data) == pytest.approx(3, abs=0.15)
    middle = audio[RATE : 2 * RATE]
    assert np.abs(np.fft.rfft(middle)).argmax() == 440
    assert middle.std() == pytest.approx(SOUND.std(), rel=0.07)


@pytest.mark.parametrize("kind", WITH_LENGTH)
def test_a_truncated_file_is_refused(kind):
    data = FILES[kind]()
    with pytest.raises(InputError, match=r"cut short|not a whole"):
        probe(data[: len(data) * 6 // 10])


def test_an_interrupted_browser_recording_keeps_what_it_has():
    data = STREAMED["chrome"]()
    assert 1.5 < len(decode(data[: len(data) * 6 // 10])) / RATE < 2.2


def test_a_variable_bit_rate_without_a_header_is_not_taken_for_truncation():
    slow, fast = (
        encode(SOUND, "mp3", "libmp3lame", rate=rate, live=True, options={"id3v2_version": "0"})
        for rate in (8000, 48_000)
    )
    assert len(decode(slow + fast)) / RATE == pytest.approx(6, abs=0.4)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"item,transcript\n7,93 86\n" * 40, "not a whole WAV"),
        (b"ffconcat version 1.0\nfile other.wav\n", "not a whole WAV"),
        (to_wav(np.zeros(0, np.float32)), "holds no sound"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(data, cause):
    with pytest.raises(InputError, match=f"^07.wav .*{cause}"):
        decode(data, name="07.wav")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        decode(tmp_path / "07.wav")


def test_a_file_is_read_by_its_content_not_its_name(tmp_path):
    (path := tmp_path / "é 07.wav").write_bytes(FILES["m4a"]())
    assert np.array_equal(decode(path), decode(path.read_bytes()))


@pytest.mark.parametrize("kind", ["wav", "chrome"])
def test_an_over_long_recording_is_refused(kind):
    with pytest.raises(InputError, match="longer than the limit"):
        probe(FILES[kind](), max_seconds=2)


def test_samples_that_are_not_numbers_are_refused():
    with pytest.raises(InputError, match="not numbers"):
        decode(encode(np.full(RATE, np.nan, np.float32), "wav", "pcm_f32le"))


def test_the_channels_of_a_microphone_array_are_averaged():
    file = io.BytesIO()
    soundfile.write(file, np.outer(SOUND, [2, 0, 1, 1, 1, 1, 2, 0]), RATE, format="WAV")
    assert np.abs(decode(file.getvalue()) - SOUND).max() < 1e-3


def test_a_written_wav_reads_back():
    assert np.abs(decode(to_wav(SOUND)) - SOUND).max() < 1e-4


@settings(max_examples=10)
@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "m4a", "ogg", "chrome", "safari"])
@given(damage=st.dictionaries(st.integers(0, 700), st.integers(0, 255), min_size=1, max_size=8))
def test_a_damaged_header_gives_samples_or_a_refusal(kind, damage):
    data = bytearray(FILES[kind]())
    for position, value in damage.items():
        data[position] = value
    with suppress(InputError):
        assert np.isfinite(decode(bytes(data))).all()


def test_the_web_process_can_use_these_without_torch():
    modules = ", ".join(
        f"voxtrail_analytics.speech.{name}" for name in ("analysis", "files", "measures", "voice")
    )
    check = (
        f"import sys, {modules}; assert not {{'torch', 'piper', 'opensmile'}} & {{*sys.modules}}"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
