"""Cross-validation by person, which picks up where an interrupted run stopped."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.folds import FOLDS, Guesses, assign_folds
from voxtrail_analytics.methods.cache import digest
from voxtrail_analytics.methods.corpus import Corpus, Sample
from voxtrail_analytics.methods.estimator import Augmenter, Estimator
from voxtrail_analytics.methods.extras import needing_extra


@dataclass(frozen=True)
class HeldOut:
    """Each question, answered by the fold that left its person out."""

    samples: list[Sample]
    fold: np.ndarray
    probabilities: np.ndarray
    resumed: int  # how many of the folds an earlier run had finished

    @property
    def guesses(self) -> Guesses:
        return Guesses(self.probabilities.argmax(axis=1), self.probabilities)

    @property
    def truth(self) -> np.ndarray:
        return np.array([sample.label for sample in self.samples])

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.guesses.chosen == self.truth))


def cross_validate(
    estimator: Estimator,
    corpus: Corpus,
    *,
    folds: int = FOLDS,
    augment: Augmenter | None = None,
    repeat: int = 0,
    resume: str = "",
) -> HeldOut:
    """Finished folds are kept under `resume`, a digest of all that the answers depend on."""
    context = estimator.context
    samples, seed = corpus.posed(context.task), context.seed + repeat
    people = corpus.panel.people.searchsorted([sample.person for sample in samples])
    fold = assign_folds(corpus.panel, folds, seed)[people]
    labels = np.array([sample.label for sample in samples], int)
    probabilities = np.empty((len(samples), context.classes))
    resumed = 0
    for number in tqdm(np.unique(fold).tolist(), desc="Folds", leave=False, disable=None):
        held, key = fold == number, digest(resume, folds, repeat, number)
        if len(np.unique(labels[~held])) < 2:
            raise InputError("A training fold has one class only. The other needs more people.")
        if resume and (kept := context.cache.get(key)) is not None:
            answers, resumed = json.loads(kept.tobytes()), resumed + 1
        else:
            train, test = ([samples[k] for k in np.flatnonzero(side)] for side in (~held, held))
            answers = _answer(estimator, train, [each.blind() for each in test], augment, seed)
            if resume:
                context.cache.put(key, np.frombuffer(json.dumps(answers).encode(), np.uint8))
        for note in answers["notes"]:
            context.note(note)
        context.details |= answers["details"]
        probabilities[held] = answers["probabilities"]
    return HeldOut(samples, fold, probabilities, resumed)


@needing_extra()
def _answer(
    estimator: Estimator,
    train: list[Sample],
    test: list[Sample],
    augment: Augmenter | None,
    seed: int,
) -> dict[str, Any]:
    context = estimator.context
    copies = _copies(augment, train) if augment else []
    if estimator.needs_torch:
        import torch

        torch.manual_seed(seed)
    probabilities = estimator.fit([*train, *copies])(test)
    details = {each.id: context.details[each.id] for each in test if each.id in context.details}
    return {"probabilities": probabilities.tolist(), "notes": [*context.notes], "details": details}


def _copies(augment: Augmenter, train: Sequence[Sample]) -> Sequence[Sample]:
    copies, person_of = augment(train), {sample.id: sample.person for sample in train}
    if any(person_of.get(copy.parent or "") != copy.person for copy in copies):
        raise InputError("An augmented copy does not come from the training fold.")
    return copies
