"""A model card, generated from the model and its evaluation, after the topics of TRIPOD+AI."""

from dataclasses import dataclass

import numpy as np

from voxtrail_analytics.longitudinal.activation import Activation, change_tests
from voxtrail_analytics.longitudinal.default import Fit
from voxtrail_analytics.longitudinal.panel import Schema
from voxtrail_analytics.longitudinal.results import FIGURES, Evaluation, Figure, Task

HEADLINE = ("balanced_accuracy", "macro_f1", "auc")


@dataclass(frozen=True)
class Card:
    schema: Schema
    fit: Fit
    evaluation: Evaluation
    battery: str
    code_version: str
    external: bool

    def markdown(self) -> str:
        lines = ["# Model card"]
        for title, paragraphs in self.sections().items():
            lines += [f"## {title}", *paragraphs]
        return "\n\n".join(lines).replace("<", r"\<").replace("[", r"\[") + "\n"

    def sections(self) -> dict[str, list[str]]:
        tests = change_tests(self.evaluation).items()
        return {
            "Intended use": self._use(),
            "Data and outcome": self._data(),
            "Activation test": _verdict(Activation.of(self.evaluation), "it must not be used"),
            **{title: _verdict(test, "they are withheld") for title, test in tests},
            "Performance: state": self._performance("state"),
            "Performance: change": self._performance("change"),
            "Subgroups": [
                f"{group.by.capitalize()} {group.name}, {group.people} people: "
                + (_list(group.figures, (*HEADLINE, "recall_below", "recall_above")) or "too few.")
                for group in self.evaluation.subgroups
            ]
            or ["None can be reported."],
            "The model": self._model(),
            "Missing and poor input": [
                "A missing measure keeps its last level, and its absence is an input of its own "
                "where five or more people missed it. Absent audio is never an input.",
                "The model abstains when under half of the usual measures are present, when most "
                "lie far outside its training data, and on a channel that it hardly saw. It "
                "compares no sessions across channels.",
            ],
            "Limits": [
                "A total near the cutoff crosses it by noise alone, which bounds every figure. "
                "The battery shares tasks with the MoCA, so the two are not independent.",
                "Hearing loss, accent and recogniser errors lower scores and look like impairment. "
                "Race, first language and hearing were not examined.",
                "Consent, ethics approval and the raters' blinding are the study's to report.",
            ],
        }

    def _use(self) -> list[str]:
        paragraphs = [
            self.evaluation.notice,
            "It helps a study's staff choose whose sessions to review. Participants never see it.",
        ]
        if self.external:
            paragraphs.append(
                "External: it was trained in another study, and the figures below are that "
                "study's. They may not hold in yours."
            )
        return paragraphs

    def _data(self) -> list[str]:
        evaluation, labels = self.evaluation, self.evaluation.labels
        outcome = "the label that the study gave"
        if evaluation.cutoff is not None:
            outcome = f"a total under {evaluation.cutoff:g}, which is a screening result"
        channels = ", ".join(filter(None, self.fit.encoder.channels)) or "not recorded"
        return [
            evaluation.design,
            f"The outcome is {outcome}. {labels.below} people were mostly below the cutoff and "
            f"{labels.above} mostly above.",
            f"Channels: {channels}. Battery: {self.battery or 'not recorded'}. "
            f"Voxtrail {self.code_version}.",
        ]

    def _performance(self, task: Task) -> list[str]:
        if not self.evaluation.result(task):
            return ["Too few people had two labelled sessions."]
        return [
            f"{result.title}: "
            + _list(result.figures, tuple(FIGURES) if result.method == "default" else HEADLINE)
            for result in self.evaluation.of(task)
        ] + ["Brackets hold 95% intervals, bootstrapped by person."]

    def _model(self) -> list[str]:
        detector, names = self.fit.history, self.schema.sources
        source = np.tile(self.fit.encoder.sources(self.schema), 2)
        size = np.sqrt(np.bincount(source, (detector.slope * detector.weights) ** 2, len(names)))
        heaviest = ", ".join(names[i] for i in np.argsort(-size)[:8] if size[i]) or "none"
        return [
            "A Kalman filter follows each measure over a person's sessions. A ridge regression "
            "weighs those levels and today's departure from them, and a logistic curve fitted to "
            "people left out turns the result into a probability. Scaling, compression, the "
            "penalty and the thresholds are all fitted inside the training folds.",
            f"Classes are not reweighted. A session is flagged above a probability of "
            f"{detector.threshold:.2f}, the share of training sessions below the cutoff.",
            f"Inputs: {', '.join(names)}. Largest weights first: {heaviest}.",
        ]


def _verdict(test: Activation, otherwise: str) -> list[str]:
    checks = [f"{c.name}: {'yes' if c.passed else 'no'}. {c.detail}" for c in test.checks]
    return ["Passed." if test.passed else f"Not passed: {otherwise}.", *checks]


def _list(figures: dict[str, Figure], names: tuple[str, ...]) -> str:
    found = [f"{FIGURES[name]} {figures[name]}" for name in names if name in figures]
    return "; ".join(found) + "." if found else ""
