from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load, save

from tests.support.voices import ENCODER, recorded_study, speech
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.saliency.ovbm import Speech, VoiceModel, train_voice_model
from voxtrail_analytics.saliency.ovbm.chunks import aggregate, chunk_means


def train(frame, heard):
    return train_voice_model(frame, heard.__getitem__, simulated=True)


def accuracy(model):
    return model.evaluation.result("state").figures["balanced_accuracy"].value


@pytest.fixture(scope="module")
def model():
    return train(*recorded_study())


def test_chunks_overlap_by_all_but_two_seconds():
    steps = np.arange(6.0)[:, None]
    assert chunk_means(steps, 2)[:, 0].tolist() == [0, 1, 2, 3, 4, 5]
    assert chunk_means(steps, 8)[:, 0].tolist() == [1.5, 2.5, 3.5]
    assert len(chunk_means(steps, 14)) == len(chunk_means(steps, 20)) == 0


def test_the_three_aggregations():
    assert aggregate(np.array([0.0, 0, 6])) == {"mean": 2, "late": 3, "early": 1}


def test_a_difference_in_the_voice_is_learnt_through_1024_units(model):
    assert model.activation.passed
    assert accuracy(model) > 0.9
    assert model.fit.hidden.shape[1] == 1024
    well, ill = (model.read("new", speech(1, sign)).axes for sign in (0, 1))
    assert well.keys() == {f"chunks_{n}" for n in (2, 8, 14, 20)} | {
        *("mean", "late", "early", "ensemble")
    }
    assert all(ill[axis].value < -2 < well[axis].value for axis in well)
    assert "simulated" in ill["mean"].source


def test_voices_that_carry_only_identity_give_no_model():
    frame, heard = recorded_study(visits=5, sign=0, voices=2)
    useless = train(frame, heard)
    assert accuracy(useless) < 0.72
    assert useless.read("P1", heard[5]) is None


def test_nine_people_a_class_are_too_few_however_clear_the_difference():
    frame, heard = recorded_study(people=18, sign=3)
    assert train(frame, heard).read("P1", heard[2]) is None


def test_nobody_is_read_by_a_network_that_learnt_from_them(model):
    frame, heard = recorded_study()
    changed = [
        speech(9, 1.3) if who == "P1" else s for who, s in zip(frame.person, heard, strict=True)
    ]
    again, later = train(frame, changed), speech(7, 1)
    assert again.read("P1", later).stretches == model.read("P1", later).stretches
    assert again.read("new", later).stretches != model.read("new", later).stretches
    assert (model.read("P1", later).fold, model.read("new", later).fold) == (
        model.fold_of["P1"],
        None,
    )


def test_chunks_longer_than_the_speech_are_missing(model):
    axes = model.read("new", speech(1, steps=6)).axes
    assert [axis for axis in axes if axis.startswith("chunks")] == ["chunks_2", "chunks_8"]
    assert model.read("new", None) is None


def test_another_encoders_features_are_not_read(model):
    other = ENCODER.model_copy(update={"version": "newer"})
    foreign = replace(speech(1), features={other: speech(1).features[ENCODER]})
    assert model.read("new", foreign) is None
    assert Speech.join([speech(1), foreign]) is None


def test_a_planted_stretch_is_the_most_salient_and_late_weighting_sees_it(model):
    late = speech(3, [0] * 8 + [1.5, 1.5] + [0] * 2, steps=12)
    reading = model.read("new", Speech.join([speech(2, item=16), None, late]))
    top = sorted(reading.stretches, key=lambda stretch: -stretch.log_odds)[:2]
    assert {(each.item, each.start, each.end) for each in top} == {(18, 16, 18), (18, 18, 20)}
    assert reading.axes["late"].value < reading.axes["early"].value
    assert reading.axes["late"].items == (16, 18)


def test_the_cookie_theft_words_fill_the_cognitive_core():
    frame, heard = recorded_study(sign=0.5)
    full = "In the Kitchen the stool is tipping, the sink's overflowing and he's at the cookie jar"
    texts = [
        "the door is ajar" if low or row % 8 == 0 else full
        for row, low in enumerate(frame.score < 26)
    ]
    model = train(frame, [s.with_cookie_theft(text) for s, text in zip(heard, texts, strict=True)])
    said, unsaid = (
        model.read("new", speech(1).with_cookie_theft(t)).axes for t in (full, texts[0])
    )
    for axis in ("context", "uniqueness", "inference", "salience"):
        assert said[axis].value > 0 > unsaid[axis].value
        assert said[axis].provenance == "proxy"


def test_sessions_without_audio_or_labels_are_left_out():
    frame, heard = recorded_study(people=26)
    frame.loc[frame.person == "P0", "score"] = None
    heard[2:4] = [None, None]
    assert {"P0", "P1"}.isdisjoint(train(frame, heard).people)
    with pytest.raises(InputError, match="No labelled session has a recording"):
        train(frame, [None] * len(heard))


def test_a_model_and_a_recordings_features_survive_storage(model):
    stored = Speech.from_arrays(load(save(speech(1).to_arrays())), item=18)
    assert stored.features[ENCODER] == pytest.approx(speech(1).features[ENCODER], abs=0.01)
    assert VoiceModel.from_bytes(model.to_bytes()).read("P3", stored) == model.read("P3", stored)
    with pytest.raises(InputError, match="damaged"):
        VoiceModel.from_bytes(model.to_bytes()[:-9])
