"""Cross-validation by person, which picks up where an interrupted run stopped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.folds import FOLDS, Guesses, assign_folds
from voxtrail_analytics.methods.corpus import Corpus, Sample
from voxtrail_analytics.methods.estimator import Augmenter, Estimator
from voxtrail_analytics.methods.extras import needing_extra


@dataclass(frozen=True)
class HeldOut:
    """Each question, answered by the fold that left its person out."""

    samples: list[Sample]
    fold: np.ndarray
    guesses: Guesses

    @property
    def truth(self) -> np.ndarray:
        return np.array([sample.label for sample in self.samples])

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.guesses.chosen == self.truth))


def cross_validate(
    estimator: Estimator, corpus: Corpus, *, folds: int = FOLDS, augment: Augmenter | None = None
) -> HeldOut:
    import torch

    context = estimator.context
    samples = corpus.posed(context.task)
    fold_of = assign_folds(corpus.panel, folds, context.seed)
    fold = fold_of[corpus.panel.people.searchsorted([sample.person for sample in samples])]
    probabilities = np.empty((len(samples), context.classes))
    for number in tqdm(np.unique(fold), desc="Folds", leave=False, disable=None):
        train = [samples[row] for row in np.flatnonzero(fold != number)]
        test = [samples[row].blind() for row in np.flatnonzero(fold == number)]
        with needing_extra():
            copies = _copies(augment, train) if augment else []
            torch.manual_seed(context.seed)
            probabilities[fold == number] = estimator.fit([*train, *copies])(test)
    return HeldOut(samples, fold, Guesses(probabilities.argmax(axis=1), probabilities))


def _copies(augment: Augmenter, train: Sequence[Sample]) -> Sequence[Sample]:
    copies, person_of = augment(train), {sample.id: sample.person for sample in train}
    if any(person_of.get(copy.parent or "") != copy.person for copy in copies):
        raise InputError("An augmented copy does not come from the training fold.")
    return copies
