import numpy as np

from benchmarks.frames import cohort
from voxtrail_analytics.longitudinal.panel import Panel
from voxtrail_analytics.longitudinal.paper import Examples, replicate, running_mean


def test_the_papers_cohort_gives_its_243_sessions_and_1448_ordered_pairs():
    frame, schema = cohort()
    panel = Panel.of(frame[:-2], schema)
    assert len(Examples.of(panel, [slice(18)], "history").labels) == 243
    pairs = Examples.of(panel, [slice(18)], "pairs")
    assert (len(pairs.labels), len(pairs.truth.labels)) == (1448, 724)
    improved, _, declined = np.bincount(pairs.labels)
    assert improved == declined


def test_history_is_the_mean_of_the_sessions_so_far():
    values = np.array([[2], [np.nan], [4], [np.nan], [10]])
    found = running_mean(values, np.array([0, 0, 0, 1, 1]))
    np.testing.assert_equal(found[:, 0], [2, 2, 3, np.nan, 10])


def test_folds_by_record_flatter_features_that_carry_only_identity():
    cells = replicate(*cohort(signal=0), classifiers=["SVM"], leakage=True, folds=5)
    found = {cell.method: cell.figures["balanced_accuracy"].value for cell in cells}
    assert found["SVM/history/features"] < 0.6 < 0.68 < found["SVM/history/features/leaky"]


def test_all_four_classifiers_learn_a_strong_signal():
    cells = replicate(*cohort(24, 2, signal=3), folds=3, weighted=True)
    single = [cell for cell in cells if cell.details["input"] == "single"]
    assert [cell.details["classifier"] for cell in single] == ["DT", "SVM", "RF", "NN"]
    assert min(cell.figures["balanced_accuracy"].value for cell in single) > 0.6
