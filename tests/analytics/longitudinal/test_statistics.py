"""The closed forms, against the slow way or scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression
from sklearn.linear_model import Ridge as ReferenceRidge

from voxtrail_analytics.longitudinal import metrics
from voxtrail_analytics.longitudinal.calibration import fit_logit
from voxtrail_analytics.longitudinal.history import estimate_drift, follow
from voxtrail_analytics.longitudinal.ridge import Ridge


@pytest.fixture
def random():
    return np.random.default_rng(0)


def refitted_without_each_person(design, target, code, penalty):
    model, found = ReferenceRidge(penalty, fit_intercept=False), np.empty(len(code))
    for person in np.unique(code):
        own = code == person
        found[own] = model.fit(design[~own], target[~own]).predict(design[own])
    return found


def test_held_out_predictions_equal_refitting_without_the_person(random):
    code = np.sort(np.r_[np.arange(12), random.integers(0, 12, 40)])
    design = random.normal(size=(len(code), 6))
    target = design[:, 0] + random.normal(size=len(code))
    ridge = Ridge(design, code)

    solution = ridge.solve(target)
    slow = refitted_without_each_person(design, target, code, solution.penalty)
    assert solution.held_out == pytest.approx(slow)

    by_person = random.normal(size=12)
    slow = refitted_without_each_person(design, by_person[code], code, 5)
    quick = ridge.person_smoother(5)(by_person[:, None])[:, 0]
    assert quick == pytest.approx(np.bincount(code, slow) / np.bincount(code))


def test_the_logit_matches_scikit_learn_and_a_rising_weight_never_falls(random):
    inputs = random.normal(size=(3000, 2))
    labels = (inputs @ [1, -1] + random.logistic(size=3000) > 0).astype(int)
    terms = np.stack([np.zeros_like(inputs), inputs], axis=1)
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(inputs, labels).coef_[0]
    assert fit_logit(terms, labels, np.ones(2))[0] == pytest.approx(expected, abs=1e-3)
    assert fit_logit(terms, labels, np.ones(2), rising=(0, 1))[0][1] == 0


def test_a_resample_weighs_each_row_by_how_often_its_person_was_drawn(random):
    code, truth = random.integers(0, 20, 900), random.integers(0, 3, 900)
    stated = random.dirichlet([1, 1, 1], 600)[random.integers(0, 600, 900)]
    chosen, draws = stated.argmax(axis=1), metrics.resample(20)
    tables = metrics.totals(draws, code, 3 * truth + chosen, 9).reshape(-1, 3, 3)
    areas, briers = (f(draws, code, truth, stated) for f in (metrics.auc, metrics.brier))
    for row in (0, 7):
        weights = {"sample_weight": draws[row, code]}
        macro = {"average": "macro", **weights}
        assert [
            metrics.balanced_accuracy(tables)[row],
            metrics.macro_f1(tables)[row],
            metrics.macro_precision(tables)[row],
            areas[row],
            briers[row],
        ] == pytest.approx(
            [
                reference.balanced_accuracy_score(truth, chosen, **weights),
                reference.f1_score(truth, chosen, **macro),
                reference.precision_score(truth, chosen, **macro),
                reference.roc_auc_score(truth, stated, multi_class="ovr", **macro),
                reference.brier_score_loss(truth, stated, scale_by_half=True, **weights),
            ]
        )


def test_calibration_error_is_the_gap_between_stated_and_observed():
    stated, truth = np.tile([0.25, 0.75], (4, 1)), np.array([0, 0, 0, 1])
    assert metrics.calibration_error(np.ones((1, 4)), np.arange(4), truth, stated) == [0.5]


def level(values, time, drift=1.0):
    values = np.array(values, float)[:, None]
    return follow(values, np.array(time), np.zeros(len(time), int), np.array([drift]))[:, 0]


def test_the_level_is_the_running_mean_without_drift_and_forgets_over_a_long_gap():
    assert level([3, 0, 6], [0, 1, 2], drift=0) == pytest.approx([3, 1.5, 3])
    assert level([3, 0], [0, 1]) == pytest.approx([3, 1])
    assert level([3, 0], [0, 98]) == pytest.approx([3, 0.03])


def test_a_missing_value_keeps_the_level():
    assert level([np.nan, 3, np.nan], [0, 1, 2]).tolist() == [0, 3, 3]


def test_drift_is_recovered_from_a_random_walk(random):
    gaps = random.uniform(0.2, 3, (1500, 6))
    walks = (random.normal(size=gaps.shape) * np.sqrt(0.5 * gaps)).cumsum(axis=1)
    values = (walks + random.normal(size=gaps.shape)).reshape(-1, 1)
    found = estimate_drift(values, gaps.cumsum(axis=1).ravel(), np.repeat(np.arange(1500), 6))
    assert found == pytest.approx([0.5], rel=0.2)
