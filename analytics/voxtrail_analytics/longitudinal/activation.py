"""The tests that a model must pass before anyone sees its probabilities, or its change."""

from voxtrail_analytics.longitudinal.labels import PEOPLE_A_CLASS
from voxtrail_analytics.longitudinal.panel import Record
from voxtrail_analytics.longitudinal.permutation import ALPHA
from voxtrail_analytics.longitudinal.results import FIGURES, Evaluation, Task


class Check(Record):
    name: str
    passed: bool
    detail: str


class Activation(Record):
    passed: bool
    checks: list[Check]

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Activation":
        labels, permutation = evaluation.labels, evaluation.permutation
        checks = [
            Check(
                name="Enough people",
                passed=labels.met,
                detail=f"{labels.below} below the cutoff and {labels.above} above; "
                f"each side needs {PEOPLE_A_CLASS}.",
            ),
            Check(
                name="Better than chance",
                passed=permutation.passed,
                detail=f"p = {permutation.p_value:.2g} in {permutation.permutations:,} "
                f"permutations by person; it must be {ALPHA} or less.",
            ),
            *_beats_baselines(evaluation, "state"),
        ]
        return cls._from(checks)

    @classmethod
    def of_classes(cls, evaluation: Evaluation) -> "Activation":
        """Telling people apart says nothing of following one of them, so change is tested too."""
        crossed = evaluation.people_crossed
        enough = Check(
            name="Enough people",
            passed=crossed >= PEOPLE_A_CLASS,
            detail=f"{crossed} crossed the cutoff; it needs {PEOPLE_A_CLASS}.",
        )
        follows = _follows_a_person(evaluation)
        return cls._from([enough, follows, *_beats_baselines(evaluation, "change")])

    @classmethod
    def of_points(cls, evaluation: Evaluation) -> "Activation":
        result = evaluation.result("change")
        people, figures = (result.people, result.figures) if result else (0, {})
        checks = [
            Check(
                name="Enough people",
                passed=people >= 2 * PEOPLE_A_CLASS,
                detail=f"{people} have two labelled sessions; it needs {2 * PEOPLE_A_CLASS}.",
            ),
            _follows_a_person(evaluation),
        ]
        passed, detail = False, "It needs totals to learn from."
        if "points_error" in figures:
            mine, other = figures["points_error"].value, figures["points_error_of_constant"].value
            passed, detail = mine < other, f"A mean error of {mine:.2f} points against {other:.2f}."
        return cls._from([*checks, Check(name="Beats a constant", passed=passed, detail=detail)])

    @classmethod
    def _from(cls, checks: list[Check]) -> "Activation":
        return cls(passed=all(check.passed for check in checks), checks=checks)


def change_tests(evaluation: Evaluation) -> dict[str, Activation]:
    """By title. They withhold what they judge, and do not bar activation."""
    return {
        "Test of change classes": Activation.of_classes(evaluation),
        "Test of change in points": Activation.of_points(evaluation),
    }


def _follows_a_person(evaluation: Evaluation) -> Check:
    """Judged on totals where there are any: crossings alone are too few to show much."""
    result = evaluation.result("change")
    figures = result.figures if result else {}
    name = "points_correlation" if "points_correlation" in figures else "direction_correlation"
    figure = figures.get(name)
    detail = f"{FIGURES[name]} {figure}; its interval must lie above 0."
    return Check(
        name="Follows a person",
        passed=figure is not None and figure.low > 0,
        detail=detail if figure else "It could not be measured.",
    )


def _beats_baselines(evaluation: Evaluation, task: Task) -> list[Check]:
    return [
        _beats(evaluation, task, "majority", "Beats the majority class"),
        _beats(evaluation, task, "demographics", "Beats demographics alone"),
    ]


def _beats(evaluation: Evaluation, task: Task, baseline: str, name: str) -> Check:
    ours, theirs = evaluation.result(task), evaluation.result(task, baseline)
    if not ours or not theirs:
        detail = "No demographics are recorded." if ours else "It could not be measured."
        return Check(name=name, passed=bool(ours), detail=detail)
    mine, other = (result.figures["balanced_accuracy"].value for result in (ours, theirs))
    # Across folds a baseline can fall below chance, which would be no bar at all.
    bar = max(other, 1 / len(ours.classes))
    detail = f"Balanced accuracy {mine:.3f} against {bar:.3f}."
    return Check(name=name, passed=mine > bar, detail=detail)
