"""What can be said without hearing the session. A model is worth only what it adds to these."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from voxtrail_analytics.longitudinal.calibration import fit_logit
from voxtrail_analytics.longitudinal.encoding import CLIP
from voxtrail_analytics.longitudinal.folds import Guesses, Predictions, cross_validate
from voxtrail_analytics.longitudinal.panel import CHANGES, STATES, Panel

MAX_CATEGORIES = 20


def run_baselines(panel: Panel, folds: np.ndarray) -> dict[str, Predictions]:
    found = {"majority": cross_validate(majority, panel, folds)}
    if len(panel.demographics.columns) or len(np.unique(panel.channel)) > 1:
        found["demographics"] = cross_validate(demographics, panel, folds)
    # The one method that may see its own people's labels, and only the earlier ones.
    found["last_label"] = cross_validate(
        lambda train, test: last_label(train, panel.take(np.isin(panel.person, test.people))),
        panel,
        folds,
    )
    return found


def majority(train: Panel, test: Panel) -> Predictions:
    return Predictions(
        _usual(train.below, len(STATES), len(test)),
        _usual(train.change, len(CHANGES), len(test.change)),
    )


def last_label(train: Panel, test: Panel) -> Predictions:
    """Carries the previous label forward, with the rates at which that held in training."""

    def previous(panel: Panel) -> np.ndarray:
        earlier = pd.Series(panel.below).groupby(panel.code).shift()
        return earlier.groupby(panel.code).ffill().fillna(2).to_numpy(int)

    def first(panel: Panel) -> np.ndarray:
        return np.nan_to_num(panel.below[panel.pairs[0]], nan=2).astype(int)

    def table(given: np.ndarray, truth: np.ndarray, classes: int) -> np.ndarray:
        known = [_rates(truth[given == label], classes) for label in (0, 1)]
        return np.array([*known, _rates(truth, classes)])

    last = previous(test)
    state = table(previous(train), train.below, len(STATES))[last]
    change = table(first(train), train.change, len(CHANGES))[first(test)]
    usual_state = _usual(train.below, len(STATES), len(state))
    usual_change = _usual(train.change, len(CHANGES), len(change))
    return Predictions(
        Guesses(np.where(last < 2, last, usual_state.chosen), state, prior=usual_state.prior),
        Guesses(np.full(len(change), CHANGES.index("no_change")), change, prior=usual_change.prior),
    )


def demographics(train: Panel, test: Panel) -> Predictions:
    """Logistic regression on age, sex, education and channel, cut at the prevalence."""
    known, unknown = _covariates(train, test)
    return Predictions(
        _logit(known, train.below, unknown, len(STATES)),
        _logit(known[train.pairs[1]], train.change, unknown[test.pairs[1]], len(CHANGES)),
    )


def _covariates(train: Panel, test: Panel) -> tuple[np.ndarray, np.ndarray]:
    both = pd.concat([p.demographics.assign(channel=p.channel) for p in (train, test)])
    columns = []
    for _, column in both.items():
        if pd.api.types.is_numeric_dtype(column):
            columns.append(column.to_numpy(float, na_value=np.nan))
        else:
            common = column.iloc[: len(train)].value_counts().index[:MAX_CATEGORIES]
            columns += [column.isin([value]).to_numpy(float) for value in common]
    table = pd.DataFrame(np.column_stack(columns))
    known = table.iloc[: len(train)]
    standard = ((table - known.mean()) / known.std()).clip(-CLIP, CLIP).fillna(0)
    design = np.column_stack([np.ones(len(table)), standard])
    return design[: len(train)], design[len(train) :]


def _logit(known: np.ndarray, truth: np.ndarray, unknown: np.ndarray, classes: int) -> Guesses:
    rows = ~np.isnan(truth)
    terms = np.kron(np.eye(classes)[None], known[rows, None])
    penalty = np.tile(np.r_[0.1, np.full(known.shape[1] - 1, 2.0)], classes)
    weights = fit_logit(terms, truth[rows].astype(int), penalty)[0].reshape(classes, -1)
    probabilities = softmax(unknown @ weights.T, axis=1)
    prior = np.tile(_rates(truth, classes), (len(unknown), 1))
    return Guesses((probabilities / prior).argmax(axis=1), probabilities, prior=prior)


def _rates(truth: np.ndarray, classes: int) -> np.ndarray:
    counts = np.bincount(truth[~np.isnan(truth)].astype(int), minlength=classes) + 0.5
    return counts / counts.sum()


def _usual(truth: np.ndarray, classes: int, rows: int) -> Guesses:
    rates = np.tile(_rates(truth, classes), (rows, 1))
    return Guesses(rates.argmax(axis=1), rates, prior=rates)
