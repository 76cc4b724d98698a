"""The default model: accuracy on real data, silence on null data, and cost.

`python -m benchmarks.models PART...` runs only those parts. The paper's classifiers run on one
seed's folds, or on all five in the part `paper_five_seeds` (about 20 CPU-minutes).
"""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.frames import AUDIO, PAQUID, cohort, paquid
from benchmarks.report import Report
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.panel import Schema
from voxtrail_analytics.longitudinal.paper import replicate
from voxtrail_analytics.longitudinal.permutation import permute_learning
from voxtrail_analytics.longitudinal.results import Evaluation, Task
from voxtrail_analytics.longitudinal.training import evaluate, labelled_panel, train

VISITS = 7
CHANCE: dict[tuple[Task, str], float] = {
    ("state", "balanced_accuracy"): 1 / 2,
    ("state", "auc"): 1 / 2,
    ("change", "balanced_accuracy"): 1 / 3,
    ("change", "auc"): 1 / 2,
}


def value(evaluation: Evaluation, task: Task, figure: str) -> float:
    result = evaluation.result(task)
    assert result
    return result.figures[figure].value


def accuracy(report: Report) -> None:
    evaluation = evaluate(paquid(), PAQUID, repeats=5)
    floors: list[tuple[Task, str, float, float]] = [
        ("state", "balanced_accuracy", 0.79, 0.82),
        ("change", "balanced_accuracy", 0.52, 0.60),
        ("change", "macro_f1", 0.40, 0.45),
    ]
    for task, figure, floor, stretch in floors:
        name = f"paquid {task}, {figure} (stretch {stretch})"
        report.at_least(name, value(evaluation, task, figure), floor)


def paper(report: Report, repeats: int = 1) -> None:
    frame = paquid()
    ours = evaluate(frame, PAQUID, repeats=repeats)
    theirs = [
        cell
        for weighted in (False, True)
        for cell in replicate(frame, PAQUID, weighted=weighted, repeats=repeats, jobs=2)
    ]
    for figure in ("balanced_accuracy", "macro_f1"):
        for cell in theirs:
            report.note(f"paquid {cell.method}, {figure}", cell.figures[figure].value)
        for task in ("state", "change"):
            best = max(cell.figures[figure].value for cell in theirs if cell.task == task)
            name = f"paquid {task}, {figure}: lead over the paper's best"
            report.at_least(name, value(ours, task, figure) - best, 0.001)


def paper_five_seeds(report: Report) -> None:
    paper(report, repeats=5)


def ever_activates(frame: pd.DataFrame, schema: Schema) -> bool:
    """Retrains after each visit. A failed permutation test settles it, so that comes first."""
    visit = frame.groupby("person").cumcount()
    for so_far in (frame[visit <= number] for number in range(VISITS)):
        try:
            plausible = permute_learning(labelled_panel(so_far, schema)).passed
        except InputError:
            continue
        if plausible and train(so_far, schema, simulated=True).activation.passed:
            return True
    return False


def null(report: Report) -> None:
    studies = [cohort(seed=seed, signal=0, blocks={"voice": 64}) for seed in range(200)]
    share = np.mean([ever_activates(*study) for study in studies])
    report.at_most("identity only: studies of 35 that ever activate", 100 * share, 4.99, "%")
    share = np.mean([ever_activates(*cohort(seed=seed)) for seed in range(50)])
    report.note("with a real signal: studies of 35 that ever activate", 100 * share, "%")

    evaluations = [evaluate(*study) for study in studies[:100]]
    for (task, figure), chance in CHANCE.items():
        mean = np.mean([value(evaluation, task, figure) for evaluation in evaluations])
        name = f"identity only: {task} {figure} is {mean:.3f}, off chance by"
        report.at_most(name, abs(mean - chance), 0.03)

    cells = [c for s in studies[:10] for c in replicate(*s, classifiers=["SVM"], leakage=True)]
    for method in ("SVM/history/features", "SVM/history/features/leaky"):
        found = [c.figures["balanced_accuracy"].value for c in cells if c.method == method]
        report.note(f"identity only: {method}, balanced_accuracy", np.mean(found))


def future(report: Report) -> None:
    frame, schema = cohort(blocks=AUDIO)
    model, altered = train(frame, schema, simulated=True), 0
    for _, history in frame.groupby("person"):
        estimates, changes = model.estimate(history), model.change(history)
        for seen in range(1, VISITS):
            so_far = model.change(history[:seen])
            altered += model.estimate(history[:seen]) != estimates[:seen]
            altered += so_far != changes[: len(so_far)]
    report.at_most("histories whose estimates a later session altered", altered, 0)


def cost(report: Report) -> None:
    def training_seconds(people: int) -> float:
        frame, schema = cohort(people, blocks={"egemaps": AUDIO["egemaps"]})
        start = time.process_time()
        train(frame, schema, simulated=True)
        return time.process_time() - start

    seconds = {people: min(training_seconds(people) for _ in "ab") for people in (35, 350, 3500)}
    report.note("training on 35 people", seconds[35], "s")
    for people in (35, 350):
        ratio = seconds[10 * people] / seconds[people]
        report.at_most(f"training on {10 * people} people, against {people}", ratio, 12, "x")


def update(report: Report) -> None:
    from benchmarks.update_cost import update_cost

    update_cost(report)


def main() -> None:
    usual = [accuracy, paper, null, future, cost, update]
    parts = {part.__name__: part for part in (*usual, paper_five_seeds)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(f"The parts are {', '.join(parts)}.")
    report = Report()
    for part in [parts[name] for name in sys.argv[1:]] or usual:
        part(report)
    report.finish()


if __name__ == "__main__":
    main()
