"""The voice-assistant paper's methods: four classifiers on sessions, histories and pairs."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight
from tqdm import tqdm

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal import metrics
from voxtrail_analytics.longitudinal.evaluation import Truth, score
from voxtrail_analytics.longitudinal.folds import FOLDS, Guesses, assign_folds
from voxtrail_analytics.longitudinal.panel import CHANGES, Panel, Schema
from voxtrail_analytics.longitudinal.results import BY_PERSON, BY_RECORD, FUSED, Result
from voxtrail_analytics.longitudinal.training import FEWEST_PEOPLE, labelled_panel

CLASSIFIERS = ("DT", "SVM", "RF", "NN")
INPUTS = ("single", "history", "pairs")
EPOCHS, BATCH = 100, 16
MAX_ROWS = 50_000  # a kernel SVM takes quadratic time


def classifier(name: str, seed: int, rows: int) -> Any:
    """The paper's settings. It does not give the network's shape, so that is scikit-learn's."""
    return {
        "DT": DecisionTreeClassifier(min_samples_split=2, random_state=seed),
        "SVM": SVC(kernel="rbf", C=1.0),
        "RF": RandomForestClassifier(n_estimators=100, random_state=seed),
        "NN": MLPClassifier(
            solver="adam",
            learning_rate_init=0.1,
            batch_size=min(BATCH, rows),
            max_iter=EPOCHS,
            n_iter_no_change=EPOCHS,
            random_state=seed,
        ),
    }[name]


@dataclass(frozen=True)
class Examples:
    """Labelled rows. The first `truth.labels` are judged; any after them only train."""

    truth: Truth
    values: np.ndarray
    labels: np.ndarray
    code: np.ndarray

    @classmethod
    def of(cls, panel: Panel, spans: Sequence[slice], kind: str) -> "Examples":
        """Only sessions that have each of the feature groups count, as all did in the paper."""
        values = np.hstack([panel.values[:, span] for span in spans])
        present = np.all([~np.isnan(panel.values[:, span]).all(axis=1) for span in spans], axis=0)
        if kind == "pairs":
            first, second = panel.pairs
            truth = Truth.of(panel, "change", present[first] & present[second])
            first, second = first[truth.rows], second[truth.rows]
            if 2 * len(first) > MAX_ROWS:
                raise InputError(f"The paper's classifiers take at most {MAX_ROWS:,} pairs.")
            both_ways = np.hstack([values[np.r_[first, second]], values[np.r_[second, first]]])
            labels = np.r_[truth.labels, len(CHANGES) - 1 - truth.labels]
            return cls(truth, both_ways, labels, np.tile(truth.code, 2))
        truth = Truth.of(panel, "state", present)
        if len(truth.labels) > MAX_ROWS:
            raise InputError(f"The paper's classifiers take at most {MAX_ROWS:,} sessions.")
        if kind == "history":
            values = running_mean(values, panel.code)
        return cls(truth, values[truth.rows], truth.labels, truth.code)


def running_mean(values: np.ndarray, code: np.ndarray) -> np.ndarray:
    """The mean of a person's sessions up to each one."""
    sums, counts = (
        pd.DataFrame(part).groupby(code).cumsum().to_numpy()
        for part in (np.nan_to_num(values), (~np.isnan(values)).astype(float))
    )
    return metrics.ratio(sums, counts)


def feature_groups(schema: Schema) -> dict[str, list[slice]]:
    """Each block, the plain features, and the fusion of the blocks (or of one with the rest)."""
    groups = {name: [span] for name, span in zip(schema.blocks, schema.spans, strict=True)}
    if schema.features:
        groups = {"features": [slice(len(schema.features))], **groups}
    if len(groups) > 1:
        every = [span for (span,) in groups.values()]
        groups[FUSED] = schema.spans if len(schema.spans) > 1 else every
    return groups


def replicate(
    frame: pd.DataFrame,
    schema: Schema,
    *,
    classifiers: Sequence[str] = CLASSIFIERS,
    weighted: bool = False,
    leakage: bool = False,
    folds: int = FOLDS,
    repeats: int = 1,
    seed: int = 0,
    jobs: int = 1,
) -> list[Result]:
    """Every cell of Tables III, V, VI and VIII, on the folds that `evaluate` gives the default.

    `leakage` adds each cell again with folds that mix a person's rows, which only shows how much
    that flatters it.
    """
    panel = labelled_panel(frame, schema)
    draws = metrics.resample(len(panel.people), seed)
    cells = [
        (name, {"features": group, "input": kind, "folds": split}, examples)
        for group, kind, examples in _examples(panel)
        for split, name in product([BY_PERSON, BY_RECORD][: 1 + leakage], classifiers)
    ]
    results = []
    with Parallel(n_jobs=jobs) as parallel:
        for name, details, examples in tqdm(
            cells, "The paper's methods", leave=False, disable=None
        ):
            guesses = []
            for run in range(seed, seed + repeats):
                fold = assign_folds(panel, folds, run)[examples.code]
                if details["folds"] == BY_RECORD:
                    fold = np.random.default_rng(run).permutation(len(fold)) % folds
                guesses.append(_cross_validate(name, examples, fold, weighted, run, parallel))
            parts = [name, details["input"], details["features"]]
            parts += ["weighted"] * weighted + ["leaky"] * (details["folds"] == BY_RECORD)
            result = score("/".join(parts), examples.truth, guesses, draws)
            results.append(result.model_copy(update={"details": {"classifier": name, **details}}))
    return results


def _examples(panel: Panel) -> Iterator[tuple[str, str, Examples]]:
    for (group, spans), kind in product(feature_groups(panel.schema).items(), INPUTS):
        if (group, kind) != (FUSED, "single"):
            examples = Examples.of(panel, spans, kind)
            if len(np.unique(examples.code)) >= FEWEST_PEOPLE:
                yield group, kind, examples


def _cross_validate(
    name: str, examples: Examples, fold: np.ndarray, weighted: bool, seed: int, parallel: Parallel
) -> Guesses:
    truth = examples.truth
    judged = np.arange(len(fold)) < len(truth.labels)
    numbers = np.unique(fold[judged])
    answers = parallel(
        delayed(_fit_and_answer)(name, examples, fold != k, judged & (fold == k), weighted, seed)
        for k in numbers
    )
    places = np.flatnonzero(truth.rows)
    chances = np.zeros((len(truth.rows), len(truth.classes)))
    for k, answer in zip(numbers, answers, strict=True):
        chances[places[fold[judged] == k]] = answer
    return Guesses(chances.argmax(axis=1), None if name == "SVM" else chances)


def _fit_and_answer(
    name: str, examples: Examples, train: np.ndarray, test: np.ndarray, weighted: bool, seed: int
) -> np.ndarray:
    """Each class's probability; an SVM, which has none, puts 1 on its answer."""
    scaler = make_pipeline(SimpleImputer(keep_empty_features=True), MinMaxScaler())
    known, labels = scaler.fit_transform(examples.values[train]), examples.labels[train]
    unknown, one_hot = scaler.transform(examples.values[test]), np.eye(len(examples.truth.classes))
    model = classifier(name, seed, len(labels)) if np.ptp(labels) else DummyClassifier()
    weights = compute_sample_weight("balanced", labels) if weighted else None
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(known, labels, sample_weight=weights)
    if name == "SVM":
        return one_hot[model.predict(unknown)]
    return model.predict_proba(unknown) @ one_hot[model.classes_]
