"""Several methods and the controls on the same folds, with a paired test between every two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from tqdm import tqdm

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.corpus import Corpus
from voxtrail_analytics.methods.registry import CONTROLS, METHODS, find
from voxtrail_analytics.methods.runs import Design, Outcome, Run, usable

FLIPS = 20_000


@dataclass(frozen=True)
class Comparison:
    corpus: Corpus
    outcomes: list[Outcome]

    def best(self, *, control: bool) -> Outcome | None:
        among = [each for each in self.outcomes if (each.run.name in CONTROLS) == control]
        return max(among, key=lambda o: o.result.figures["balanced_accuracy"].value, default=None)

    @cached_property
    def tests(self) -> dict[tuple[str, str], tuple[float, float]]:
        """For every two titles: the first's lead in balanced accuracy, and its adjusted p."""
        pairs = list(combinations(self.outcomes, 2))
        if not pairs:
            return {}
        leads = np.column_stack([_credit(first) - _credit(second) for first, second in pairs])
        adjusted = holm(sign_flip_test(leads, self.outcomes[0].run.design.seed))
        found = {}
        for (a, b), lead, p in zip(
            pairs, leads.sum(axis=0).tolist(), adjusted.tolist(), strict=True
        ):
            found[a.run.title, b.run.title], found[b.run.title, a.run.title] = (lead, p), (-lead, p)
        return found


def evaluate(corpus: Corpus, runs: Sequence[Run]) -> Comparison:
    corpus = usable(corpus, runs)
    outcomes = []
    with tqdm(runs, leave=False, disable=None) as progress:
        for run in progress:
            progress.set_description(run.title)
            outcomes.append(run(corpus))
    return Comparison(corpus, outcomes)


def compare(
    corpus: Corpus,
    wanted: Mapping[str, tuple[str, Mapping[str, str]]],
    shared: Mapping[str, str],
    design: Design,
) -> Comparison:
    """`wanted` gives a method and its own settings by title; without any, all that can run do.

    Each of the `shared` settings goes to the methods that have it.
    """
    if not wanted:
        able = [name for name, method in METHODS.items() if design.task in method.tasks]
        wanted = {name: (name, {}) for name in able if _suits(corpus, name)}
    runs = [
        Run(name, {**_accepted(name, shared), **own}, design, title=title)
        for title, (name, own) in wanted.items()
    ]
    if unused := shared.keys() - {
        k for name, _ in wanted.values() for k in _accepted(name, shared)
    }:
        raise InputError(f"None of these methods has the setting {min(unused)}.")
    # A control must not cost the methods any of their samples.
    corpus = usable(corpus, runs)
    for name in [name for name in CONTROLS if name not in wanted]:
        if _suits(corpus, name, every=True):
            runs.append(Run(name, {}, design))
        else:
            lack = "usable recording" if name == "silence-only" else "transcript"
            corpus = corpus.noting(f"The {name} control did not run: some samples have no {lack}.")
    return evaluate(corpus, runs)


def sign_flip_test(leads: np.ndarray, seed: int = 0) -> np.ndarray:
    """Two-sided p for each column of people's leads, whose signs are chance if none is better."""
    random, observed = np.random.default_rng(seed), np.abs(leads.sum(axis=0))
    as_large = np.zeros(leads.shape[1])
    for _ in range(FLIPS // 1000):
        signs = random.choice([-1.0, 1.0], (1000, len(leads)))
        as_large += (np.abs(signs @ leads) >= observed - 1e-12).sum(axis=0)
    return (as_large + 1) / (FLIPS + 1)


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def _credit(outcome: Outcome) -> np.ndarray:
    """Each person's part in the balanced accuracy."""
    first = outcome.repeats[0]
    right = np.mean([each.guesses.chosen == first.truth for each in outcome.repeats], axis=0)
    sizes = np.bincount(first.truth)
    person = np.unique([sample.person for sample in first.samples], return_inverse=True)[1]
    return np.bincount(person, right / sizes[first.truth] / np.count_nonzero(sizes))


def _suits(corpus: Corpus, name: str, *, every: bool = False) -> bool:
    estimator, enough = find(name).load(), all if every else any
    return (not estimator.needs_text or enough(each.words for each in corpus.samples)) and (
        not estimator.needs_audio or enough(s.recording and s.floor != () for s in corpus.samples)
    )


def _accepted(name: str, shared: Mapping[str, str]) -> dict[str, Any]:
    estimator = find(name).load()
    fields = {*type(estimator.defaults).model_fields}
    if estimator.needs_text and name not in CONTROLS:
        fields.add("augment")
    return {key: value for key, value in shared.items() if key.partition(".")[0] in fields}
