import numpy as np
import pytest

from benchmarks.frames import ITEMS, PAQUID, cohort, paquid
from benchmarks.models import CHANCE, ever_activates, value
from tests.support import needs
from voxtrail_analytics.longitudinal import paper
from voxtrail_analytics.longitudinal.activation import Activation
from voxtrail_analytics.longitudinal.folds import Guesses, Predictions
from voxtrail_analytics.longitudinal.panel import Panel
from voxtrail_analytics.longitudinal.permutation import PERMUTATIONS, permute_learning
from voxtrail_analytics.longitudinal.results import Evaluation
from voxtrail_analytics.longitudinal.training import evaluate


def failures(frame, schema):
    return [c.name for c in Activation.of(evaluate(frame, schema)).checks if not c.passed]


def test_on_paquid_the_default_meets_its_floors_and_is_calibrated():
    needs.dataset("paquid")
    found = evaluate(paquid(), PAQUID, repeats=5)
    assert value(found, "state", "balanced_accuracy") >= 0.79
    assert value(found, "change", "balanced_accuracy") >= 0.52
    assert value(found, "change", "macro_f1") >= 0.40
    for task in ("state", "change"):
        assert value(found, task, "calibration_error") < 0.04
        assert value(found, task, "points_coverage") == pytest.approx(0.9, abs=0.02)
        assert value(found, task, "points_error") < value(found, task, "points_error_of_constant")
    assert Evaluation.model_validate_json(found.model_dump_json()) == found

    for cell in paper.replicate(paquid(), PAQUID, classifiers=["DT"], weighted=True):
        for figure in ("balanced_accuracy", "macro_f1"):
            assert cell.figures[figure].value < value(found, cell.task, figure)


def test_features_that_carry_only_identity_stay_at_chance_and_never_activate():
    studies = [cohort(seed=seed, signal=0) for seed in range(8)]
    evaluations = [evaluate(*study) for study in studies]
    for (task, figure), chance in CHANCE.items():
        mean = np.mean([value(evaluation, task, figure) for evaluation in evaluations])
        assert mean == pytest.approx(chance, abs=0.06)
    assert not any(ever_activates(*study) for study in studies)
    assert ever_activates(*cohort())


def test_p_values_are_uniform_without_a_signal_and_the_test_stops_early():
    tests = [permute_learning(Panel.of(*cohort(20, 3, seed=s, signal=0))) for s in range(60)]
    assert np.mean([test.p_value for test in tests]) == pytest.approx(0.5, abs=0.1)
    assert np.median([test.permutations for test in tests]) < PERMUTATIONS / 10


def test_activation_needs_ten_people_a_class():
    assert failures(*cohort(18, signal=2)) == ["Enough people"]


def test_features_that_only_betray_age_do_not_activate():
    frame, schema = cohort(60, 3)
    frame["age"] = 150 - 3 * frame.score
    assert failures(frame, schema) == ["Beats demographics alone"]


def test_a_channel_that_impaired_people_favour_does_not_activate():
    frame, schema = cohort(60, 3, signal=0)
    moved = frame.groupby("person").score.transform("mean") < 25.5
    frame.loc[moved, list(ITEMS)] -= 2
    frame.loc[moved, "channel"] = "browser"
    assert "Better than chance" in failures(frame, schema)


def test_any_estimator_gets_the_same_folds_and_neither_labels_nor_people_to_cheat_with():
    def oracle(train, test):
        assert not set(train.people) & set(test.people)
        assert not test.labelled.any()
        answers = test.values[:, 0].astype(int)
        first, second = test.pairs
        return Predictions(Guesses(answers), Guesses(1 + answers[second] - answers[first]))

    frame, schema = cohort(20, 3)
    frame = frame.assign(item_01=frame.score < 26).sample(frac=1, random_state=0)
    frame.loc[:5, "score"] = np.nan
    found = evaluate(frame, schema, methods={"oracle": oracle})
    for task in ("state", "change"):
        assert found.result(task, "oracle").figures["accuracy"].low == 1


def test_the_last_label_baseline_sees_only_earlier_labels():
    frame, schema = cohort(20, 4)
    frame["score"] = np.where((frame.index + frame.person) % 2, 20, 30)
    result = evaluate(frame, schema).result("state", "last_label")
    assert result.figures["accuracy"].value == pytest.approx(1 / 8, abs=0.06)


def test_intervals_widen_with_fewer_people_not_fewer_copies_of_their_sessions():
    def width(frame):
        figure = evaluate(frame, schema).result().figures["auc"]
        return figure.high - figure.low

    frame, schema = cohort(60, 1)
    copies = frame.loc[frame.index.repeat(9)].assign(time=np.arange(540))
    assert width(copies) == pytest.approx(width(frame), rel=0.35)


def test_a_small_subgroup_gets_no_figures():
    frame, schema = cohort(60, 2)
    frame["sex"] = np.where(frame.person < 8, "male", "female")
    groups = {(g.by, g.name): g for g in evaluate(frame, schema).subgroups}
    assert {by for by, _ in groups} == {"age", "sex", "education", "channel"}
    assert (groups["sex", "male"].people, groups["sex", "male"].figures) == (8, {})
    assert groups["sex", "female"].figures["auc"].value > 0.7
