"""The default models, on human recordings and on Piper's."""

import re

import numpy as np
import pytest

from tests.support.needs import dataset
from tests.support.recordings import not_speech, with_gaps
from voxtrail_analytics.battery.scoring import spoken_digits
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.analysis import Analysis, Clip, Expect, FeatureSet, Problem
from voxtrail_analytics.speech.analyzer import Analyzer
from voxtrail_analytics.speech.audio import RATE, decode
from voxtrail_analytics.speech.settings import SpeechSettings
from voxtrail_analytics.speech.voice import synthesize, synthesize_all

pytestmark = pytest.mark.models

WRONG = ["93, 85, 78.", "93, 86, 79, 71, 65.", "12, 11, 9, 8, 7, 5, 6, 4.", "7, 7, 7."]
WRONG += ["20, 19, 18, 17, 17, 16, 14."]
NOT_NUMBERS = ["I don't know.", "No, sorry.", "Next question.", "I want to stop."]
OTHERS = ["Monkey, monkey, monkey.", "Elephant.", "Monkey."]


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer(SpeechSettings())


@pytest.fixture(scope="module")
def said():
    texts = WRONG + NOT_NUMBERS + OTHERS
    return dict(zip(texts, synthesize_all(texts), strict=True))


@pytest.fixture(scope="module")
def sentence():
    return decode(dataset("speech-librispeech") / "audio/2033-164914-0004.flac")


def heard(analyzer, sounds, expect):
    return [found.text for found in analyzer.analyze([Clip(s, expect) for s in sounds], ())]


def words(text):
    return [word.strip(".,!?") for word in text.lower().split()]


@pytest.mark.parametrize("expect", Expect)
def test_silence_noise_hum_and_tones_give_no_words(analyzer, expect):
    for found in analyzer.analyze([Clip(sound, expect) for sound in not_speech().values()]):
        assert (found.text, found.words, found.features) == ("", [], {})
        assert found.missing == dict.fromkeys(FeatureSet, Problem.NO_SPEECH)


def test_a_wrong_answer_stays_wrong(analyzer, said):
    texts = heard(analyzer, [said[text] for text in WRONG], Expect.NUMBERS)
    assert [*map(spoken_digits, texts)] == [re.sub(r"\D", "", text) for text in WRONG]


def test_words_survive_where_numbers_are_expected(analyzer, said):
    texts = heard(analyzer, [said[text] for text in NOT_NUMBERS], Expect.NUMBERS)
    assert [*map(words, texts)] == [*map(words, NOT_NUMBERS)]


def test_a_word_said_three_times_appears_three_times(analyzer, said):
    apart = with_gaps([said["Elephant."]] * 3, 2)
    texts = heard(analyzer, [said["Monkey, monkey, monkey."], apart], Expect.WORDS)
    assert [*map(words, texts)] == [["monkey"] * 3, ["elephant"] * 3]


def test_letters_and_digits_are_not_run_together(analyzer):
    spelt = decode(dataset("speech-an4") / "audio/cen8-msmn-b.flac")
    [text] = heard(analyzer, [spelt], Expect.DATE)
    assert re.sub("[^a-z]", "", text.lower()) == "september"
    assert re.search(r"r\W+\d", text.lower()), text


def test_word_times_are_those_of_the_clip(analyzer, said):
    pieces = [said["Elephant."], said["Monkey."]] * 7  # more than one window of speech
    [found] = analyzer.analyze([Clip(with_gaps(pieces, 3), Expect.WORDS)], [FeatureSet.TIMING])
    assert words(found.text) == ["elephant", "monkey"] * 7
    ends = np.cumsum([3 + len(piece) / RATE for piece in pieces])
    for word, piece, end in zip(found.words, pieces, ends, strict=True):
        assert end - len(piece) / RATE - 0.15 < word.start < word.end < end + 0.15
    timing = found.features[FeatureSet.TIMING].as_dict()
    assert (timing["latency"], timing["pause_count"]) == (pytest.approx(3, abs=0.15), 13)


def test_a_prompt_reaches_no_transcript(analyzer, said):
    audio = with_gaps([said["Next question."], said["Monkey."]], 1)
    prompt = (0.9, 1.1 + len(said["Next question."]) / RATE)
    [found] = analyzer.analyze([Clip(audio, exclude=(prompt,))], ())
    assert words(found.text) == ["monkey"]


def test_an_answer_has_every_feature_whatever_its_neighbours(analyzer, sentence, said):
    [alone] = analyzer.analyze([Clip(sentence)])
    assert words(alone.text)[-5:] == ["i", "tell", "thee", "the", "truth"]
    sizes = {name: len(features.values) for name, features in alone.features.items()}
    assert [sizes[name] for name in FeatureSet] == [10, 10, 88, 6373, 768, 768]
    assert sum(chunk.seconds for chunk in alone.chunks) == pytest.approx(3.4, abs=0.7)
    assert Analysis.model_validate_json(alone.model_dump_json()) == alone

    clipped = (sentence * 30).clip(-1, 1)
    others = [Clip(clipped), Clip(said[WRONG[0]], Expect.NUMBERS), Clip(sentence[:0])]
    among, spoilt, *_ = analyzer.analyze([Clip(sentence), *others])
    assert among.text == alone.text
    for name in (FeatureSet.COMPARE, FeatureSet.SPEECH_EMBEDDING):
        assert among.features[name] == alone.features[name]
        assert spoilt.missing[name] == Problem.CLIPPED
    assert "truth" in spoilt.text


def test_a_supplied_transcript_needs_no_recogniser_and_opensmile_can_be_off(sentence):
    analyzer = Analyzer(SpeechSettings(whisper="not loaded", opensmile=False))
    wanted = [FeatureSet.LEXICAL, FeatureSet.EGEMAPS]
    [found] = analyzer.analyze([Clip(sentence, transcript="as typed")], wanted)
    assert (found.text, found.recogniser) == ("as typed", "supplied")
    assert found.missing == {FeatureSet.EGEMAPS: "opensmile_off"}
    assert found.features[FeatureSet.LEXICAL].as_dict()["word_count"] == 2


def test_a_folder_without_a_model_is_named(tmp_path, sentence):
    with pytest.raises(InputError, match="cannot be loaded"):
        Analyzer(SpeechSettings(whisper=str(tmp_path))).analyze([Clip(sentence)], ())


def test_the_voice_is_the_same_every_time(said):
    assert np.array_equal(synthesize("Monkey."), said["Monkey."])
    with pytest.raises(InputError, match="nothing to say"):
        synthesize(" \n ")
