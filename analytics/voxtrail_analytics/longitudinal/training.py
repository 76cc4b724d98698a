"""Training a study's model, and evaluating ours or anyone else's on a frame."""

from collections import defaultdict
from collections.abc import Mapping
from importlib.metadata import version

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.activation import Activation
from voxtrail_analytics.longitudinal.baselines import run_baselines
from voxtrail_analytics.longitudinal.default import Fit
from voxtrail_analytics.longitudinal.evaluation import summarise
from voxtrail_analytics.longitudinal.folds import (
    FOLDS,
    Method,
    Predictions,
    assign_folds,
    cross_validate,
    gather,
    splits,
)
from voxtrail_analytics.longitudinal.model import TrainedModel
from voxtrail_analytics.longitudinal.panel import Panel, Schema
from voxtrail_analytics.longitudinal.permutation import permute_learning, permute_predictions
from voxtrail_analytics.longitudinal.results import Evaluation

FEWEST_PEOPLE = 8
FEWEST_A_CLASS = 2

# The matrices are small: on a busy worker, threads cost more than they save.
one_thread = threadpool_limits.wrap(limits=1)


@one_thread
def train(
    frame: pd.DataFrame, schema: Schema, *, simulated: bool, battery: str = "", seed: int = 0
) -> TrainedModel:
    """Fits the default on everyone, and keeps the fold models that its evaluation rests on."""
    panel = labelled_panel(frame, schema)
    folds = assign_folds(panel, FOLDS, seed)
    fits, predictions = _run_default(panel, folds)
    evaluation = summarise(
        panel,
        {method: [found] for method, found in predictions.items()},
        permute_learning(panel, seed),
        folds=len(fits),
        simulated=simulated,
        seed=seed,
    )
    return TrainedModel(
        inputs=schema,
        battery=battery,
        code_version=version("voxtrail"),
        evaluation=evaluation,
        fit=Fit.of(panel),
        fold_fits=fits,
        fold_of=dict(zip(panel.people.tolist(), folds.tolist(), strict=True)),
    )


@one_thread
def evaluate(
    frame: pd.DataFrame,
    schema: Schema,
    *,
    folds: int = FOLDS,
    repeats: int = 1,
    seed: int = 0,
    methods: Mapping[str, Method] | None = None,
    simulated: bool = False,
) -> Evaluation:
    """The default, the baselines and any other `methods`, all on the same folds."""
    panel = labelled_panel(frame, schema)
    predictions = defaultdict(list)
    for repeat in range(repeats):
        assigned = assign_folds(panel, folds, seed + repeat)
        found = _run_default(panel, assigned)[1]
        found |= {name: cross_validate(m, panel, assigned) for name, m in (methods or {}).items()}
        for name, answers in found.items():
            predictions[name].append(answers)
    return summarise(
        panel,
        predictions,
        permute_learning(panel, seed),
        folds=min(folds, len(panel.people)),
        simulated=simulated,
        seed=seed,
    )


@one_thread
def evaluate_external(model: TrainedModel, frame: pd.DataFrame) -> tuple[Evaluation, Activation]:
    """Another study's model on this study's labels, with the same baselines and the same test."""
    if not model.external:
        raise InputError("A study's own model has seen its people. Read its evaluation instead.")
    panel = labelled_panel(frame, model.inputs, fewest=2 * FEWEST_A_CLASS)
    blind, fit = panel.blind(), model.fit
    found = {"default": fit.predict(blind), "single_session": fit.predict_single(blind)}
    found |= run_baselines(panel, assign_folds(panel))
    permutation = permute_predictions(panel, fit.history.index(fit.encoder.encode(blind)[0]))
    predictions = {method: [answers] for method, answers in found.items()}
    evaluation = summarise(panel, predictions, permutation, folds=0, simulated=model.simulated)
    return evaluation, Activation.of(evaluation)


def labelled_panel(frame: pd.DataFrame, schema: Schema, fewest: int = FEWEST_PEOPLE) -> Panel:
    """The people who have a label, if there are enough to evaluate anything on."""
    if frame.empty:
        raise InputError("There are no sessions to learn from.")
    panel = Panel.of(frame, schema).of_labelled_people()
    above, below = (len(np.unique(panel.code[panel.below == side])) for side in (0, 1))
    if len(panel.people) < fewest or min(above, below) < FEWEST_A_CLASS:
        raise InputError(
            f"This needs {fewest} people with labels, and {FEWEST_A_CLASS} on each side of the "
            f"cutoff. There are {len(panel.people)}; {below} were ever below it, {above} above."
        )
    return panel


def _run_default(panel: Panel, folds: np.ndarray) -> tuple[list[Fit], dict[str, Predictions]]:
    fits, history, single = [], [], []
    for known, unknown in splits(panel, folds):
        fits.append(fit := Fit.of(known))
        history.append(fit.predict(unknown))
        single.append(fit.predict_single(unknown))
    return fits, {
        "default": gather(history, panel, folds),
        "single_session": gather(single, panel, folds),
        **run_baselines(panel, folds),
    }
