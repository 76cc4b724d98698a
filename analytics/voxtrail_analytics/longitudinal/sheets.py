"""An evaluation as titled tables of text, which the terminal and the report both lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from voxtrail_analytics.longitudinal.activation import Activation, change_tests
from voxtrail_analytics.longitudinal.results import (
    BY_PERSON,
    BY_RECORD,
    FIGURES,
    FUSED,
    Evaluation,
    Result,
    Task,
)

TITLES = {
    "state": "State: below the cutoff at this session",
    "change": "Change: improved, no change or decline between two sessions",
}
RANKING = ("balanced_accuracy", "macro_f1", "auc", "calibration_error")
BY_GROUP = ("recall_below", "recall_above", "auc", "calibration_error", "abstention")
PAPER_FIGURES = {
    "accuracy": "Acc.",
    "macro_precision": "Prec.",
    "balanced_accuracy": "Recall",
    "macro_f1": "F1",
}
# Each table's title, whether it shows the fusion, and its inputs.
PAPER_TABLES = {
    "Table III: one session against the history": (False, ["single", "history"]),
    "Table V: fused features, with history": (True, ["history"]),
    "Table VI: change between two sessions": (False, ["pairs"]),
    "Table VIII: fused features, change between two sessions": (True, ["pairs"]),
}


@dataclass(frozen=True)
class Sheet:
    title: str
    table: pd.DataFrame
    note: str = ""

    def __str__(self) -> str:
        body = "" if self.table.empty else self.table.to_string()
        return "\n".join(filter(None, [self.title, body, self.note]))


def task_sheets(evaluation: Evaluation, task: Task) -> Iterator[Sheet]:
    if not (default := evaluation.result(task)):
        yield Sheet(TITLES[task], pd.DataFrame(), "Too few people have two labelled sessions.")
        return
    rows = {
        result.title: {FIGURES[name]: str(result.figures.get(name, "")) for name in RANKING}
        for result in evaluation.of(task)
    }
    yield Sheet(TITLES[task], _table(rows), "Brackets: 95% intervals, bootstrapped by person.")
    more = {
        title: {"Value": str(default.figures[name])}
        for name, title in FIGURES.items()
        if name in default.figures and name not in RANKING
    }
    yield Sheet(f"The default on {task}, in detail", _table(more))


def subgroup_sheet(evaluation: Evaluation) -> Sheet:
    rows = {
        f"{group.by}: {group.name}": {
            "People": group.people,
            **{FIGURES[name]: str(group.figures.get(name, "too few")) for name in BY_GROUP},
        }
        for group in evaluation.subgroups
    }
    note = "" if rows else "No age, sex, education or channel is recorded."
    return Sheet("The default on state, by subgroup", _table(rows), note)


def activation_sheets(evaluation: Evaluation) -> list[Sheet]:
    tests = {"Activation test": Activation.of(evaluation), **change_tests(evaluation)}
    return [_test_sheet(*each) for each in tests.items()]


def _test_sheet(title: str, activation: Activation) -> Sheet:
    rows = {
        check.name: {"Met": "yes" if check.passed else "no", "Evidence": check.detail}
        for check in activation.checks
    }
    verdict = "passed" if activation.passed else "not passed"
    return Sheet(f"{title}: {verdict}", _table(rows))


def paper_sheets(results: Sequence[Result]) -> Iterator[Sheet]:
    for split in (BY_PERSON, BY_RECORD):
        cells = [result for result in results if result.details["folds"] == split]
        for title, (fused, inputs) in PAPER_TABLES.items() if cells else ():
            wanted = [
                cell
                for cell in cells
                if (cell.details["features"] == FUSED) == fused and cell.details["input"] in inputs
            ]
            note = "Percentages; precision, recall and F1 are means over the classes."
            if split == BY_RECORD:
                note = "These folds put one person on both sides, so they overstate accuracy."
            if not wanted:
                note = "Needs two feature groups." if fused else "Too few people have the sessions."
            if wanted or split == BY_PERSON:
                yield Sheet(f"{title}; folds {split}", _paper_table(wanted, inputs), note)


def _paper_table(cells: Sequence[Result], inputs: list[str]) -> pd.DataFrame:
    groups: dict[str, dict[str, dict[str, float]]] = {}
    for name, heading in PAPER_FIGURES.items():
        for cell in cells:
            group = groups.setdefault(cell.details["features"], {})
            column = f"{heading} {cell.details['input']}" if len(inputs) > 1 else heading
            row = group.setdefault(cell.details["classifier"], {})
            row[column] = 100 * cell.figures[name].value
    rows = {
        f"{group}: {name}": row
        for group, members in groups.items()
        for name, row in {**members, "average": _table(members).mean().to_dict()}.items()
    }
    return _table(rows).round(1)


def all_sheets(evaluation: Evaluation, paper: Sequence[Result] = ()) -> list[Sheet]:
    return [
        *task_sheets(evaluation, "state"),
        *task_sheets(evaluation, "change"),
        subgroup_sheet(evaluation),
        *activation_sheets(evaluation),
        *paper_sheets(paper),
    ]


def _table(rows: dict) -> pd.DataFrame:
    return pd.DataFrame.from_dict(rows, orient="index")
