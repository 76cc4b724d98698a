"""No visit, sentence or augmented copy of a test person reaches training."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.language import TINY_BERT
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods import augment, evaluation
from voxtrail_analytics.methods.estimator import Context, Estimator, Settings
from voxtrail_analytics.methods.generated import generate


def marked():
    """Every sentence begins and ends with its speaker's mark, which no one edit can remove."""
    corpus = generate(12, visits=3, changing=0.5)

    def mark(sample):
        word = f"#{sample.person}"
        said = [replace(each, words=(word, *each.words, word)) for each in sample.sentences]
        return replace(sample, sentences=tuple(said))

    return replace(corpus, samples=tuple(map(mark, corpus.samples)))


def speakers(samples):
    """By the words alone, histories included, so that a wrong id hides nothing."""
    own = {word for sample in samples for word in sample.words if word.startswith("#")}
    return own.union(*(speakers(sample.earlier) for sample in samples))


class Spy(Estimator):
    def __init__(self, task):
        super().__init__(Settings(), Context(task))
        self.folds = []

    def fit(self, samples):
        def predict(unseen):
            self.folds.append((samples, unseen))
            return np.full((len(unseen), self.context.classes), 1 / self.context.classes)

        return predict

    def leaked(self):
        return set().union(*(speakers(train) & speakers(test) for train, test in self.folds))


def watch(task, augmenter):
    spy = Spy(task)
    evaluation.cross_validate(spy, marked(), folds=3, augment=augmenter)
    return spy


def augmenter(*names):
    return augment.build(names, augment.AugmentSettings(masked_model=TINY_BERT), Context())


@pytest.mark.models
@pytest.mark.parametrize("task", ["state", "change"])
def test_nothing_of_a_test_person_reaches_training(task):
    spy = watch(task, augmenter("masked-lm", "deletion"))

    assert len(spy.folds) == 3
    assert spy.leaked() == set()
    for train, test in spy.folds:
        assert len(speakers(train)) == 8
        assert len(speakers(test)) == 4
        assert sum(sample.parent is not None for sample in train) == 2 / 3 * len(train)
        assert all(each.parent is None and each.label is None for each in test)


def whole_corpus_first():
    """As the augmentation paper did: augment everything, and only then split."""
    copies = augmenter("deletion")(marked().posed("state"))
    return lambda train: copies


def test_copies_from_outside_the_fold_are_refused():
    with pytest.raises(InputError, match="does not come from the training fold"):
        watch("state", whole_corpus_first())


def test_without_that_guard_the_leak_is_seen(monkeypatch):
    monkeypatch.setattr(evaluation, "_copies", lambda augment, train: augment(train))
    assert len(watch("state", whole_corpus_first()).leaked()) == 12


def test_folds_that_split_a_persons_visits_are_seen():
    spy, samples = Spy("state"), marked().posed("state")
    spy.fit(samples[::2])(samples[1::2])
    assert len(spy.leaked()) == 12
