"""The test that a model must pass before anyone sees its probabilities."""

from voxtrail_analytics.longitudinal.labels import PEOPLE_A_CLASS
from voxtrail_analytics.longitudinal.panel import Record
from voxtrail_analytics.longitudinal.permutation import ALPHA
from voxtrail_analytics.longitudinal.results import Evaluation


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
            _beats(evaluation, "majority", "Beats the majority class"),
            _beats(evaluation, "demographics", "Beats demographics alone"),
        ]
        return cls(passed=all(check.passed for check in checks), checks=checks)


def _beats(evaluation: Evaluation, baseline: str, name: str) -> Check:
    ours, theirs = evaluation.result("state"), evaluation.result("state", baseline)
    if not ours or not theirs:
        return Check(name=name, passed=bool(ours), detail="None are recorded.")
    mine, other = (result.figures["balanced_accuracy"].value for result in (ours, theirs))
    detail = f"Balanced accuracy {mine:.3f} against {other:.3f}."
    return Check(name=name, passed=mine > max(other, 0.5), detail=detail)
