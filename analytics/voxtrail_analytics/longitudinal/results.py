"""What an evaluation found, in a form that is stored as JSON and drawn by the dashboard."""

from typing import Any, Literal

from voxtrail_analytics.longitudinal.labels import LabelsNeeded
from voxtrail_analytics.longitudinal.panel import Record
from voxtrail_analytics.longitudinal.permutation import Permutation

Task = Literal["state", "change"]

NOTICE = "Research use only. Not a diagnosis. Not validated for clinical decisions."
SIMULATED = "Simulated data: these figures test the code and are no evidence about MCI."
BY_PERSON, BY_RECORD = "by person", "by record (leakage diagnostic)"
FUSED = "fused"
METHODS = {
    "default": "Default",
    "single_session": "Default, one session only",
    "majority": "Majority class",
    "demographics": "Demographics only",
    "last_label": "Last known label",
}
FIGURES = {
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "auc": "AUC",
    "brier": "Brier score",
    "calibration_error": "Calibration error",
    "recall_above": "Specificity",
    "recall_below": "Sensitivity",
    "recall_improved": "Recall: improved",
    "recall_no_change": "Recall: no change",
    "recall_decline": "Recall: decline",
    "direction_correlation": "Correlation of direction",
    "points_error": "Error in points",
    "points_error_of_constant": "Error of a constant",
    "points_correlation": "Correlation of points",
    "points_coverage": "90% interval covers",
    "abstention": "Would abstain",
}


class Figure(Record):
    """A value with its 95% interval, bootstrapped by person."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        to = " to " if self.low < 0 else "-"
        return f"{self.value:.2f} ({self.low:.2f}{to}{self.high:.2f})"


class Bin(Record):
    stated: float
    observed: float
    count: int


class Result(Record):
    """One method on one task. A figure that is undefined is absent."""

    task: Task
    method: str
    rows: int
    people: int
    classes: tuple[str, ...]
    figures: dict[str, Figure]
    confusion: list[list[float]]  # truth down the side; the mean over repeats
    roc: list[tuple[float, float]] = []  # for the last class: below the cutoff, or decline
    calibration: list[Bin] = []
    details: dict[str, str] = {}  # which features, which input and which folds, for the paper's

    @property
    def title(self) -> str:
        return METHODS.get(self.method, self.method)

    def flat(self) -> dict[str, Any]:
        values = {name: figure.value for name, figure in self.figures.items()}
        intervals = {name: [figure.low, figure.high] for name, figure in self.figures.items()}
        head = self.model_dump(include={"task", "method", "rows", "people"})
        tail = self.model_dump(mode="json", include={"classes", "confusion"})
        return {**head, **self.details, **values, "intervals": intervals, **tail}


class Subgroup(Record):
    """The default's figures for state in one group, or none if it has too few people."""

    by: str
    name: str
    people: int
    people_below: int
    people_above: int
    figures: dict[str, Figure]


class Evaluation(Record):
    version: Literal[1] = 1
    simulated: bool
    cutoff: float | None  # None where the labels are diagnoses
    people: int
    sessions: int
    pairs: int
    folds: int  # 0 for a model trained elsewhere
    repeats: int
    labels: LabelsNeeded
    people_crossed: int = 0  # whose labels lie on both sides of the cutoff
    permutation: Permutation
    results: list[Result]
    subgroups: list[Subgroup]

    def result(self, task: Task = "state", method: str = "default") -> Result | None:
        return next((r for r in self.of(task) if r.method == method), None)

    def of(self, task: Task) -> list[Result]:
        return [result for result in self.results if result.task == task]

    @property
    def notice(self) -> str:
        return f"{NOTICE} {SIMULATED}" if self.simulated else NOTICE

    @property
    def design(self) -> str:
        """The sample and how it was split, in a sentence."""
        split = f"{self.folds} folds by person" if self.folds else "a model trained elsewhere"
        repeats = f", mean of {self.repeats} repeats" if self.repeats > 1 else ""
        return (
            f"{self.people:,} people, {self.sessions:,} labelled sessions and {self.pairs:,} "
            f"forward pairs; {split}{repeats}."
        )
