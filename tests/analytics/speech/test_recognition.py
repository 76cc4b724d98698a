"""What is made of Whisper's output, with scripted hearings in place of the network."""

import numpy as np
import pytest

from tests.support.recordings import hiss, with_gaps
from voxtrail_analytics.speech import recognition
from voxtrail_analytics.speech.alignment import Heard, passed_over, token_edges
from voxtrail_analytics.speech.analysis import Expect
from voxtrail_analytics.speech.audio import FRAME, RATE

GAP = {"passed_over": [(RATE, 2 * RATE)]}


@pytest.fixture
def hear(monkeypatch):
    def hear(*hearings):
        script = iter(hearings)

        class Scripted:
            version = "scripted"

            def fill(self, transcripts):
                for transcript in transcripts:
                    text, fields = next(script)
                    transcript.words = [Heard(word, 0, 0, FRAME) for word in text.split()]
                    vars(transcript).update(fields)

        monkeypatch.setattr(recognition, "Transcriber", lambda *_: Scripted())
        [words] = recognition.Recogniser("", None)([(hiss(3), Expect.WORDS)])
        return [(word.word, word.start // RATE) for word in words]

    return hear


def test_a_skipped_word_is_recovered_in_its_place(hear):
    found = hear(("cat dog", GAP), ("cat", {}), ("cat", {}), ("dog", {}))
    assert found == [("cat", 0), ("cat", 1), ("dog", 2)]


def test_a_number_said_slowly_is_not_split(hear):
    assert hear(("86 79", GAP), ("80", {}), ("6", {}), ("79", {})) == [("86", 0), ("79", 0)]


def test_a_cough_between_words_does_not_become_one(hear):
    found = hear(("cat dog", GAP), ("cat", {}), ("huh", {"log_probability": -1}), ("dog", {}))
    assert [word for word, _ in found] == ["cat", "dog"]


def test_a_loop_is_heard_again_in_halves(hear):
    found = hear(("7 " * 37, {"tokens": [1] * 37}), ("7 7", {}), ("7", {}))
    assert [word for word, _ in found] == ["7"] * 3


@pytest.mark.parametrize(
    "doubt",
    [{"no_speech": 0.9}, {"no_speech": 0.5, "log_probability": -1}, {"log_probability": -3}],
)
def test_a_guess_at_noise_is_dropped(hear, doubt):
    assert hear(("you", doubt)) == []


def looks(*centres, frames):
    bumps = np.exp(-0.5 * ((np.arange(frames) - np.array(centres)[:, None]) / 4) ** 2)
    return (bumps / bumps.sum(1, keepdims=True))[None]


def test_tokens_share_the_frames_in_order():
    edges = np.array(token_edges(looks(10, 30, 50, frames=60))) / FRAME
    assert edges == pytest.approx([0, 20, 40, 60], abs=1)


def test_a_word_that_no_token_looked_at_is_found():
    audio = with_gaps([hiss(0.5, 0.1)] * 3, 0.3)  # words at frames 15, 55 and 95
    assert passed_over(looks(25, 65, 105, frames=135), [1, 1, 1], audio) == []
    assert passed_over(looks(25, 105, frames=135), [2, 1], audio) == []  # as in "93, 7"
    [(start, end)] = passed_over(looks(25, 105, frames=135), [1, 1], audio)
    assert 40 <= start / FRAME <= 55
    assert 80 <= end / FRAME <= 95
