import json

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit

from benchmarks.frames import ITEMS, cohort
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal import storage
from voxtrail_analytics.longitudinal.default import Fit
from voxtrail_analytics.longitudinal.model import TrainedModel
from voxtrail_analytics.longitudinal.panel import Panel, Schema
from voxtrail_analytics.longitudinal.training import evaluate_external, train

pytestmark = pytest.mark.filterwarnings("error")

ITEMS = list(ITEMS)
FRAME, SCHEMA = cohort(blocks={"voice": 64})
FRAME["person"] = "person-" + FRAME.person.astype(str)
STUDY = {"simulated": True, "battery": "b1"}


@pytest.fixture(scope="module")
def model():
    return train(FRAME, SCHEMA, **STUDY)


@pytest.fixture
def history():
    return FRAME[FRAME.person == "person-1"].copy()


def probabilities(model, frame):
    return np.array([e.probability for _, h in frame.groupby("person") for e in model.estimate(h)])


def test_a_later_session_changes_no_earlier_estimate(model, history):
    estimates, changes = model.estimate(history), model.change(history)
    assert len(changes) == 21
    for seen in range(1, 7):
        assert model.estimate(history[:seen]) == estimates[:seen]
        assert model.change(history[:seen]) == changes[: seen * (seen - 1) // 2]


def test_estimates_depend_on_neither_row_order_nor_labels(model, history):
    assert model.estimate(history[::-1].drop(columns="score")) == model.estimate(history)


def test_a_training_participant_is_estimated_by_a_fit_that_never_saw_them(model, history):
    fold = model.estimate(history)[0].fold
    others = FRAME[FRAME.person.map(model.fold_of) != fold]
    unseen = model.model_copy(update={"fit": Fit.of(Panel.of(others, SCHEMA)), "fold_of": {}})
    assert probabilities(model, history) == pytest.approx(probabilities(unseen, history))

    stranger = history.assign(person="new")
    assert model.estimate(stranger)[0].fold is None
    assert probabilities(model, stranger) != pytest.approx(probabilities(model, history))


def test_contributions_add_up_and_name_the_item_that_fell(model, history):
    before = model.estimate(history)[-1]
    history.loc[history.index[-3:], "item_06"] = -4
    after = model.estimate(history)[-1]
    assert list(after.contributions) == [*ITEMS, "voice"]
    total = after.intercept + sum(after.contributions.values())
    assert total == pytest.approx(logit(after.probability))
    assert before.probability < after.probability
    assert after.low < after.probability < after.high
    moved = {
        name for name, value in after.contributions.items() if value != before.contributions[name]
    }
    assert moved == {"item_06"}


def test_swapping_two_sessions_negates_the_change(model, history):
    opposite = {"improved": "decline", "no_change": "no_change", "decline": "improved"}
    changes = model.change(history)
    for forward in changes:
        back = model.between(history, forward.later, forward.earlier)
        assert (back.points, back.low) == pytest.approx((-forward.points, -forward.high))
        assert back.outcome == opposite[forward.outcome]
        mirrored = {opposite[name]: value for name, value in forward.probabilities.items()}
        assert back.probabilities == pytest.approx(mirrored)
    assert model.change(history, to=history.index[2]) == changes[1:3]


def test_a_fall_below_the_cutoff_shows_in_points_though_the_class_is_no_change(model):
    history = pd.DataFrame({name: [-0.8] * 3 + [-3.0] * 3 for name in ITEMS})
    history = history.assign(person="new", time=np.arange(6) / 4, channel="alexa")
    change = model.between(history, 2, 5)
    assert (change.outcome, change.wording) == ("no_change", "stayed below the cutoff")
    assert change.points < -4


def test_change_that_passed_its_tests_is_given_whole(history):
    model = train(*cohort(150, signal=1), simulated=True)
    assert model.tested_change(history) == model.change(history)


def test_a_model_that_tells_people_apart_but_cannot_follow_one_withholds_change():
    frame, schema = cohort(60, signal=0)
    level = frame.groupby("person").true.transform("mean")
    frame[list(ITEMS)] += (level - 26).to_numpy()[:, None] / 2
    model = train(frame, schema, simulated=True)
    assert model.activation.passed
    assert model.evaluation.result("change").figures["auc"].low > 0.5
    changes = model.tested_change(frame[frame.person == 0])
    assert {(change.outcome, change.points) for change in changes} == {(None, None)}


def test_a_crossing_that_is_called_but_unlikely_is_worded_so(model):
    changes = [c for _, history in FRAME.groupby("person") for c in model.change(history)]
    doubtful = [c for c in changes if c.outcome == "decline" and c.probabilities["decline"] < 0.5]
    assert {change.wording for change in doubtful} == {"may have fallen below the cutoff"}


def test_the_interval_usually_holds_what_a_far_larger_study_would_say():
    panel = Panel.of(*cohort(1200, 4))
    new = panel.take(panel.code < 100)
    large = Fit.of(panel.take(panel.code >= 100)).predict(new).state.probabilities[:, 1]
    held = []
    for start in range(100, 800, 35):
        small = Fit.of(panel.take((start <= panel.code) & (panel.code < start + 35)))
        low, high = small.history.interval(small.encoder.encode(new)[0])
        held.append((low <= large) & (large <= high))
    assert 0.85 < np.mean(held) < 0.99


def test_a_session_without_audio_is_estimated(model, history):
    estimate = model.estimate(history.drop(columns=list(SCHEMA.blocks["voice"])))[-1]
    assert estimate.abstained is None
    assert abs(estimate.contributions["voice"]) < 0.05


@pytest.mark.parametrize(
    ("columns", "value", "reason"),
    [
        (ITEMS[:12], np.nan, "Under half"),
        (ITEMS, 100, "far outside"),
        (["channel"], "telephone", "channel"),
    ],
)
def test_it_abstains_on_poor_input(model, history, columns, value, reason):
    history.loc[history.index[-1], columns] = value
    *earlier, last = model.estimate(history)
    assert reason in last.abstained
    assert last.probability is None
    assert not any(estimate.abstained for estimate in earlier)
    changes = model.change(history, to=last.session)
    assert [(bool(c.abstained), c.points) for c in changes] == [(True, None)] * 6


def test_a_channel_that_lowers_scores_is_not_impairment_even_if_impaired_people_favour_it():
    corrected, uncorrected = [], []
    for seed in range(6):
        alexa, schema = cohort(200, 3, seed=seed)
        lowered = alexa.assign(**{name: alexa[name] - 1 for name in ITEMS})
        browser = lowered.assign(channel="browser")
        moved = alexa.groupby("person").true.transform("mean") + alexa.person % 5 < 27
        fit = Fit.of(Panel.of(pd.concat([alexa[~moved], browser[moved]]), schema))
        before, after, unnamed = (
            fit.predict(Panel.of(frame, schema)).state.probabilities[:, 1].mean()
            for frame in (alexa, browser, lowered)
        )
        corrected.append(after - before)
        uncorrected.append(unnamed - before)
    assert abs(np.mean(corrected)) < 0.05 < 0.3 < np.mean(uncorrected)


def test_a_new_channel_starts_a_new_history_and_is_not_compared_with_the_old():
    frame, schema = cohort()
    frame.loc[(frame.person < 15) & (frame.time > 1), "channel"] = "browser"
    model, history = train(frame, schema, simulated=True), frame[frame.person == 1]
    assert model.estimate(history)[4:] == model.estimate(history[4:])
    changes = model.change(history, to=history.index[5])
    assert [bool(change.abstained) for change in changes] == [True] * 4 + [False]


def test_skipping_counts_where_impaired_people_skip():
    frame, schema = cohort(80, 3, signal=0)
    frame.loc[frame.true < 24.5, "item_01"] = np.nan
    model = train(frame, schema, simulated=True)
    session = frame[:1].assign(item_01=0.0)
    skipped = probabilities(model, session.assign(item_01=np.nan))
    assert skipped > probabilities(model, session) + 0.15


def test_diagnoses_alone_give_probabilities_but_no_points(history):
    frame = FRAME.assign(label=(FRAME.score < 26).astype(float)).drop(columns="score")
    model = train(frame, SCHEMA, **STUDY)
    estimate, change = model.estimate(history)[0], model.change(history)[0]
    assert model.activation.passed
    assert (estimate.score, change.points) == (None, None)
    assert sum(change.probabilities.values()) == pytest.approx(1)


def test_a_stored_model_gives_the_same_answers(model, history):
    stored = TrainedModel.from_bytes(model.to_bytes())
    assert stored.estimate(history) == model.estimate(history)
    assert stored.change(history) == model.change(history)
    assert (stored.card, stored.evaluation) == (model.card, model.evaluation)


def test_the_card_gives_the_measured_figures_and_says_that_they_are_simulated(model):
    assert str(model.evaluation.result().figures["auc"]) in model.card
    assert "Simulated data" in model.card
    assert "Not a diagnosis" in model.card_sections["Intended use"][0]


def test_a_portable_model_holds_nobody_and_is_evaluated_on_local_labels(model, history):
    data = model.portable()
    assert b"person-" not in data
    sizes = {size for array in safetensors.numpy.load(data).values() for size in array.shape}
    assert not sizes & {35, len(FRAME)}

    external = TrainedModel.from_portable(data, **STUDY)
    assert "External" in external.card
    assert external.estimate(history) == model.estimate(history.assign(person="new"))
    assert evaluate_external(external, cohort(seed=1)[0])[1].passed
    assert not evaluate_external(external, cohort(seed=1, signal=0)[0])[1].passed
    with pytest.raises(InputError, match="own model"):
        evaluate_external(model, FRAME)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"simulated": False}, "never cross"),
        ({"battery": "b2"}, "battery"),
        ({"cutoff": 23}, "cutoff"),
    ],
)
def test_a_portable_model_must_suit_the_study(model, study, message):
    with pytest.raises(InputError, match=message):
        TrainedModel.from_portable(model.portable(), **STUDY | study)


def test_only_an_exported_model_that_passed_can_move(model):
    with pytest.raises(InputError, match="names a study's participants"):
        TrainedModel.from_portable(model.to_bytes(), **STUDY)
    with pytest.raises(InputError, match="activation"):
        train(*cohort(12, 2), simulated=True).portable()


def test_a_damaged_file_is_refused_when_it_is_imported(model):
    data = model.portable()
    misshapen, undefined = storage.unpack(data), storage.unpack(data)
    misshapen["fit"]["history"]["weights"] = np.zeros(3)
    undefined["fit"]["history"]["slope"] = float("nan")
    other = safetensors.numpy.save({"weights": np.zeros(3)})
    damaged = map(
        storage.pack, (misshapen, undefined, {}, storage.unpack(data) | {"code_version": "\0"})
    )
    for bad in (b"", b"\x80\x04text", data[:-9], other, *damaged):
        with pytest.raises(InputError, match="not a Voxtrail model"):
            TrainedModel.from_portable(bad, **STUDY)


def test_a_file_from_a_later_release_says_so(model, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(storage, "VERSION", storage.VERSION + 1)
        data = model.to_bytes()
    with pytest.raises(InputError, match="newer release"):
        TrainedModel.from_bytes(data)


@pytest.mark.parametrize(
    ("frame", "schema", "message"),
    [
        (FRAME[:28], SCHEMA, "needs 8 people"),
        (FRAME.assign(score=30), SCHEMA, "0 were ever below"),
        (FRAME.drop(columns="score"), SCHEMA, "There are 0"),
        (FRAME.assign(time=np.nan), SCHEMA, "needs a time"),
        (FRAME.assign(item_01=np.inf), SCHEMA, "item_01 holds an infinite"),
        (FRAME.assign(item_01="many"), SCHEMA, "must be numbers"),
        (FRAME.assign(label=2), SCHEMA, "label must be"),
        (FRAME, Schema(features=("score",)), "cannot be a feature"),
        (FRAME, Schema(), "at least one feature"),
        (pd.concat([FRAME.assign(person=1)] * 3), SCHEMA, "over 500 sessions"),
    ],
)
def test_an_unusable_frame_gets_its_reason(frame, schema, message):
    with pytest.raises(InputError, match=message):
        train(frame, schema, **STUDY)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.3, 0.9]), st.integers(1, 4))
def test_a_small_ragged_study_trains_to_finite_answers_or_is_refused(seed, gaps, visits):
    random = np.random.default_rng(seed)
    frame, schema = cohort(random.integers(8, 16), visits, seed=seed, blocks={"voice": 3})
    frame = frame.assign(item_01=1.0, item_02=np.nan, time=frame.time.round(random.integers(2)))
    frame["channel"] = random.choice(["alexa", "browser", None], len(frame), p=[0.8, 0.1, 0.1])
    frame["label"] = np.where(random.random(len(frame)) < 0.2, frame.true < 26, np.nan)
    for name in (*ITEMS, "score", "age", "sex"):
        frame[name] = frame[name].mask(random.random(len(frame)) < gaps * random.random())
    try:
        model = train(frame, schema, simulated=True)
    except InputError:
        assert frame.dropna(subset="score").groupby(frame.score < 26).person.nunique().prod() < 16
        return
    history = frame[frame.person == 1]
    answers = [model.evaluation, *model.estimate(history), *model.change(history)]
    assert json.dumps([answer.model_dump() for answer in answers], allow_nan=False)
    assert not model.activation.passed
