from itertools import pairwise

import numpy as np
import pytest

from tests.support.needs import dataset
from tests.support.recordings import hiss, not_speech, with_gaps
from voxtrail_analytics.speech.activity import find_speech
from voxtrail_analytics.speech.analysis import Problem
from voxtrail_analytics.speech.audio import RATE, decode
from voxtrail_analytics.speech.quality import find_problems


@pytest.fixture(scope="module")
def word():
    return decode(dataset("speech-fsdd") / "audio/0_george_1.flac")


@pytest.fixture(scope="module")
def sentence():
    return decode(dataset("speech-librispeech") / "audio/2033-164914-0000.flac")


@pytest.mark.parametrize("name", not_speech())
def test_noise_and_tones_are_not_speech(name):
    assert find_speech(not_speech()[name]).spans == []


@pytest.mark.parametrize("length", [0, 1, 511, 513])
def test_a_clip_of_a_few_samples_has_no_speech(length):
    speech = find_speech(hiss(1, 0.1)[:length])
    assert speech.windows(RATE) == []
    assert find_problems(speech) == [Problem.NO_SPEECH]


@pytest.mark.parametrize("gain", [1, 0.03])
def test_words_are_found_where_they_are_at_any_level(word, gain):
    speech = find_speech(with_gaps([word] * 3, 2) * gain)
    length = len(word) / RATE
    expected = [(start, start + length) for start in (2, 4 + length, 6 + 2 * length)]
    assert np.array(speech.spans) / RATE == pytest.approx(np.array(expected), abs=0.15)
    for span, piece in zip(speech.spans, pairwise(speech.seams), strict=True):
        assert speech.clip_times(*piece) == pytest.approx(np.array(span) / RATE, abs=1e-3)


def test_an_excluded_stretch_is_not_heard(word):
    speech = find_speech(with_gaps([word] * 2, 2), exclude=[(1.5, 3)])
    assert [round(start / RATE, 1) > 4 for start, _ in speech.spans] == [True]


@pytest.mark.parametrize("longest", [2, 5, 8])
def test_windows_cover_the_speech_once_and_none_is_a_sliver(sentence, longest):
    speech = find_speech(np.tile(sentence, 3))
    windows = speech.windows(longest * RATE)
    assert np.array_equal(np.concatenate([speech.joined[a:b] for a, b in windows]), speech.joined)
    assert all(longest / 5 < (end - start) / RATE <= longest for start, end in windows)


@pytest.mark.parametrize(
    ("spoil", "problems"),
    [
        (lambda audio: audio, []),
        (lambda audio: audio / 60, [Problem.TOO_QUIET]),
        (lambda audio: (audio * 20).clip(-1, 1), [Problem.CLIPPED]),
        (lambda audio: audio + hiss(len(audio) / RATE, audio.std() * 0.7), [Problem.NOISY]),
    ],
)
def test_each_fault_of_a_recording_is_named(sentence, spoil, problems):
    assert find_problems(find_speech(spoil(sentence))) == problems


def test_one_short_word_is_too_short():
    word = decode(dataset("speech-fsdd") / "audio/0_george_0.flac")
    assert find_problems(find_speech(with_gaps([word], 1))) == [Problem.TOO_SHORT]
