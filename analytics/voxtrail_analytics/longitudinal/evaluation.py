"""Scores any method's held-out predictions against the labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from voxtrail_analytics.longitudinal import metrics
from voxtrail_analytics.longitudinal.folds import Guesses, Predictions
from voxtrail_analytics.longitudinal.labels import PEOPLE_A_CLASS, LabelsNeeded, mostly_below
from voxtrail_analytics.longitudinal.panel import CHANGES, STATES, Panel
from voxtrail_analytics.longitudinal.permutation import Permutation
from voxtrail_analytics.longitudinal.results import Bin, Evaluation, Figure, Result, Subgroup, Task

MAX_GROUPS = 12
BANDS = {
    "age": {"under 70": 70, "70 to 79": 80, "80 or over": np.inf},
    "education": {"12 years or fewer": 12.01, "over 12 years": np.inf},
}


@dataclass(frozen=True)
class Truth:
    """One task's labelled rows."""

    task: Task
    classes: tuple[str, ...]
    rows: np.ndarray  # a mask over the panel's sessions, or its pairs
    code: np.ndarray
    labels: np.ndarray
    points: np.ndarray
    time: np.ndarray  # of a session, or between a pair

    @classmethod
    def of(cls, panel: Panel, task: Task, among: np.ndarray | bool = True) -> "Truth":
        classes: tuple[str, ...] = STATES
        labels, code, points, time = panel.below, panel.code, panel.score, panel.time
        if task == "change":
            first, second = panel.pairs
            classes, labels, code = CHANGES, panel.change, code[first]
            points, time = points[second] - points[first], time[second] - time[first]
        rows = ~np.isnan(labels) & among
        known = labels[rows].astype(int)
        return cls(task, classes, rows, code[rows], known, points[rows], time[rows])


def summarise(
    panel: Panel,
    predictions: Mapping[str, Sequence[Predictions]],
    permutation: Permutation,
    *,
    folds: int,
    simulated: bool,
    seed: int = 0,
) -> Evaluation:
    """`predictions` holds each method's answers, once for each repeat of the folds."""
    draws = metrics.resample(len(panel.people), seed)
    default = [repeat.state for repeat in predictions["default"] if repeat.state]
    by_score = np.isnan(panel.label[panel.labelled]).any()
    crossed = np.isin(panel.change, [CHANGES.index("improved"), CHANGES.index("decline")])
    return Evaluation(
        simulated=simulated,
        cutoff=panel.schema.cutoff if by_score else None,
        people=len(panel.people),
        sessions=panel.labelled.sum(),
        pairs=(~np.isnan(panel.change)).sum(),
        folds=folds,
        repeats=len(default),
        labels=count_labels(panel),
        people_crossed=len(np.unique(panel.code[panel.pairs[0][crossed]])),
        permutation=permutation,
        results=score_methods(panel, predictions, draws),
        subgroups=list(_subgroups(panel, default, draws)),
    )


def count_labels(panel: Panel) -> LabelsNeeded:
    below, code = panel.below[panel.labelled] == 1, panel.code[panel.labelled]
    people = np.split(below, np.flatnonzero(np.diff(code)) + 1)
    sides = [mostly_below(labels.tolist()) for labels in people]
    return LabelsNeeded(below=sides.count(True), above=sides.count(False))


def score_methods(
    panel: Panel, predictions: Mapping[str, Sequence[Predictions]], draws: np.ndarray
) -> list[Result]:
    results = []
    for truth in (Truth.of(panel, "state"), Truth.of(panel, "change")):
        for method, repeats in predictions.items():
            guesses = [getattr(repeat, truth.task) for repeat in repeats]
            if len(truth.labels) and all(guesses):
                results.append(score(method, truth, guesses, draws))
    return results


def score(method: str, truth: Truth, repeats: Sequence[Guesses], draws: np.ndarray) -> Result:
    classes = len(truth.classes)
    tables = [metrics.confusion(truth.labels, g.chosen[truth.rows], classes) for g in repeats]
    stated = [g.probabilities[truth.rows, -1] for g in repeats if g.probabilities is not None]
    ranked = [g.evidence[truth.rows, -1] for g in repeats if g.evidence is not None]
    hit = truth.labels == classes - 1
    drawable = bool(stated) and 0 < hit.sum() < len(hit)
    return Result(
        task=truth.task,
        method=method,
        rows=len(truth.labels),
        people=len(np.unique(truth.code)),
        classes=truth.classes,
        figures=_figures(truth, repeats, draws),
        confusion=np.mean(tables, axis=0).tolist(),
        roc=_roc(hit, ranked) if drawable else [],
        calibration=_calibration(hit, stated) if drawable else [],
    )


def _figures(truth: Truth, repeats: Sequence[Guesses], draws: np.ndarray) -> dict[str, Figure]:
    measured = [_measure(truth, guesses, draws) for guesses in repeats]
    figures = {}
    for name in measured[0]:
        values = np.mean([repeat[name] for repeat in measured if name in repeat], axis=0)
        if not np.isnan(values[0]):
            low, high = np.nanquantile(values, [0.025, 0.975])
            figures[name] = Figure(value=values[0], low=low, high=high)
    return figures


def _measure(truth: Truth, guesses: Guesses, draws: np.ndarray) -> dict[str, np.ndarray]:
    classes, code, rows = len(truth.classes), truth.code, truth.rows
    cell = truth.labels * classes + guesses.chosen[rows]
    tables = metrics.totals(draws, code, cell, classes**2).reshape(-1, classes, classes)
    found = {
        "balanced_accuracy": metrics.balanced_accuracy(tables),
        "macro_f1": metrics.macro_f1(tables),
        "accuracy": metrics.accuracy(tables),
        "macro_precision": metrics.macro_precision(tables),
        **{f"recall_{name}": metrics.recall(tables)[:, k] for k, name in enumerate(truth.classes)},
    }
    if (evidence := guesses.evidence) is not None:
        found["auc"] = metrics.auc(draws, code, truth.labels, evidence[rows])
        if truth.task == "change":
            # Knowing who is near the cutoff earns an AUC. It cannot tell which way they cross.
            improved, _, decline = evidence[rows].T
            found["direction_correlation"] = metrics.partial_correlation(
                draws, code, decline - improved, truth.labels, truth.time
            )
    if guesses.probabilities is not None:
        for metric in (metrics.brier, metrics.calibration_error):
            found[metric.__name__] = metric(draws, code, truth.labels, guesses.probabilities[rows])
    if guesses.abstained is not None:
        found["abstention"] = metrics.mean(draws, code, guesses.abstained[rows])
    if guesses.points is not None and (known := ~np.isnan(truth.points)).any():
        actual, (points, low, high) = truth.points[known], guesses.points[rows][known].T
        of_points = {
            "points_error": np.abs(actual - points),
            "points_error_of_constant": np.abs(actual - np.median(actual)),
            "points_coverage": (low <= actual) & (actual <= high),
        }
        found |= {name: metrics.mean(draws, code[known], v) for name, v in of_points.items()}
        if truth.task == "change":
            # Beyond the time between them, or a cohort's trend would pass for knowing who fell.
            found["points_correlation"] = metrics.partial_correlation(
                draws, code[known], points, actual, truth.time[known]
            )
    return found


def _roc(hit: np.ndarray, repeats: Sequence[np.ndarray]) -> list[tuple[float, float]]:
    """On a fixed grid, so that its size tells nothing and repeats can be averaged."""
    grid, curves = np.linspace(0, 1, 51), []
    for stated in repeats:
        rank = np.unique(-stated.round(12), return_inverse=True)[1]
        false, true = (np.r_[0, np.bincount(rank, s).cumsum()] / s.sum() for s in (~hit, hit))
        curves.append(np.interp(grid, false, true))
    points = zip(grid.round(2), np.mean(curves, axis=0).round(4), strict=True)
    return [(0, 0), *points]


def _calibration(hit: np.ndarray, repeats: Sequence[np.ndarray]) -> list[Bin]:
    stated, observed = np.concatenate(repeats), np.tile(hit, len(repeats))
    bins = metrics.bin_of(stated)
    return [
        Bin(
            stated=stated[rows].mean(),
            observed=observed[rows].mean(),
            count=-(-rows.sum() // len(repeats)),
        )
        for rows in (bins == number for number in np.unique(bins))
    ]


def _subgroups(panel: Panel, repeats: Sequence[Guesses], draws: np.ndarray) -> Iterator[Subgroup]:
    columns = panel.demographics
    if (panel.channel != "").any():
        columns = columns.assign(channel=pd.Series(panel.channel).replace("", None).to_numpy())
    for by, column in columns.items():
        groups = _groups(str(by), column)
        for name in groups.value_counts().index[:MAX_GROUPS].sort_values():
            truth = Truth.of(panel, "state", groups.isin([name]).to_numpy())
            above, below = (len(np.unique(truth.code[truth.labels == k])) for k in (0, 1))
            if above + below:
                enough = min(above, below) >= PEOPLE_A_CLASS
                yield Subgroup(
                    by=str(by),
                    name=f"{name:g}" if isinstance(name, float) else str(name),
                    people=len(np.unique(truth.code)),
                    people_below=below,
                    people_above=above,
                    figures=_figures(truth, repeats, draws) if enough else {},
                )


def _groups(by: str, column: pd.Series) -> pd.Series:
    """Years fall into bands. Anything else, such as a diploma coded 0 or 1, is a category."""
    if by in BANDS and pd.api.types.is_numeric_dtype(column) and column.max() > 8:
        edges = [-np.inf, *BANDS[by].values()]
        return pd.cut(column, edges, right=False, labels=list(BANDS[by]))
    return column
