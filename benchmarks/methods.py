"""Published methods on a generated corpus: do they learn, do they leak, and does the cache pay?

The corpus is simulated, so these figures test the code and are no evidence about MCI.
"""

import argparse
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.stats import norm

from benchmarks.methods_rows import CACHING, LEARNING, Row
from benchmarks.report import Report
from voxtrail_analytics.methods.cache import Cache, digest
from voxtrail_analytics.methods.corpus import Corpus
from voxtrail_analytics.methods.evaluation import HeldOut, cross_validate
from voxtrail_analytics.methods.generated import generate, shuffle_by_person, write
from voxtrail_analytics.methods.reading import read_corpus
from voxtrail_analytics.methods.runs import Design, Run

FOLDS = 2
# In standard deviations: guessers stay this near to chance on every fold in 95% of whole runs.
BAND = norm.isf(0.05 / 2 / (FOLDS * len(LEARNING)))


class Leads(NamedTuple):
    """Each fold's balanced accuracy less chance, and a guesser's standard deviation of that.

    Fold by fold, since folds that learn from each other's labels are not independent, and pooled
    answers fall under chance where the folds' classes differ in size.
    """

    lead: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, held: HeldOut) -> "Leads":
        classes, right = held.probabilities.shape[1], held.guesses.chosen == held.truth
        person = np.array([sample.person for sample in held.samples])
        leads, deviations = [], []
        for fold in range(FOLDS):
            cells = [(held.fold == fold) & (held.truth == label) for label in range(classes)]
            leads.append(np.mean([right[cell].mean() for cell in cells]) - 1 / classes)
            rarity = sum(1 / len(set(person[cell])) for cell in cells)  # people, not visits
            deviations.append(np.sqrt((classes - 1) * rarity) / classes**2)
        return cls(np.array(leads), np.array(deviations))


class Forgetful(Cache):
    def put(self, key: str, array: np.ndarray) -> np.ndarray:
        return array


def cpu_seconds() -> float:
    """With those of children, such as the synthetic voice."""
    return sum(os.times()[:4])


def corpus_for(row: Row, run: Run, scratch: Path) -> Corpus:
    aloud = run.estimator.needs_audio or "time" in row.settings.get("inputs", "")
    changing = 2 / 3 if row.task == "change" else 0
    return _written(scratch, row.people, row.visits, row.sentences, changing, aloud=aloud)


@cache
def _written(
    scratch: Path, people: int, visits: int, sentences: int, changing: float, *, aloud: bool
) -> Corpus:
    """Written as CHAT files and read back, as a user's would be."""
    folder = scratch / f"{people}-{visits}-{sentences}-{changing}-{aloud}"
    write(
        generate(people, visits=visits, sentences=sentences, changing=changing), folder, aloud=aloud
    )
    return read_corpus(folder)


def learning(report: Report, row: Row, scratch: Path) -> Leads:
    run = Run(row.method, row.given, Design(row.task, FOLDS, cache=Cache(scratch / "cache")))
    corpus, started = corpus_for(row, run, scratch), cpu_seconds()
    print(f"\n{row.title}; {row.people} people x {row.visits}, {FOLDS} folds", flush=True)
    accuracy = run(corpus).repeats[0].accuracy
    if row.weak:
        report.note("  planted: accuracy (weak in its paper)", accuracy)
    else:
        report.at_least("  planted: accuracy", accuracy, 0.8)

    # Each row has a shuffle of its own, so that their mean is a much finer test than any one.
    shuffled = shuffle_by_person(corpus, int(digest(row.title), 16))
    leads, chance = Leads.of(run(shuffled).repeats[0]), 1 / run.context.classes
    report.note("  shuffled by person: balanced accuracy", chance + leads.lead.mean())
    furthest = np.abs(leads.lead / leads.deviation).max()
    report.at_most("  its furthest fold from chance", furthest, round(BAND, 2), "sd")
    if row.leak:
        strangers = tuple(replace(each, person=each.id) for each in shuffled.samples)
        leaked = Leads.of(run(replace(shuffled, samples=strangers)).repeats[0]).lead
        report.note("  with people let across the folds: balanced accuracy", chance + leaked.mean())
        furthest = (leaked / leads.deviation).max()
        report.at_least("  which the check catches", furthest, round(BAND, 2), "sd")
    report.note("  took", round(cpu_seconds() - started), "CPU s")
    return leads


def overall(report: Report, rows: list[Leads]) -> None:
    # At worst a row's folds move as one, so its mean varies no more than they do.
    deviation = np.linalg.norm([row.deviation.mean() for row in rows]) / len(rows)
    lead = np.mean([row.lead for row in rows])
    print(f"\nAll {len(rows)} shuffled rows", flush=True)
    report.note("  mean lead over chance", lead)
    report.at_most(
        "  its size, within a 99% band", abs(lead), round(norm.isf(0.005) * deviation, 3)
    )


def caching(report: Report, row: Row, scratch: Path) -> None:
    run = Run(row.method, row.given, Design(cache=Forgetful()))
    corpus = corpus_for(row, run, scratch)
    run.estimator.fit(corpus.posed("state")[:2])  # so that neither side loads a model
    seconds, answers = [], []
    for kept in (Cache(scratch / f"cache-{row.method}"), Forgetful()):
        run.context.cache, started = kept, cpu_seconds()
        answers.append(cross_validate(run.estimator, corpus, folds=10).probabilities)
        seconds.append(cpu_seconds() - started)
    print(f"\n{row.title}; {row.people} people x {row.sentences} sentences, 10 folds", flush=True)
    report.note("  from an empty cache", seconds[0], "CPU s")
    report.note("  encoding again in each fold", seconds[1], "CPU s")
    report.at_least("  the cache is faster by", seconds[1] / seconds[0], 5, "times")
    report.at_most("  largest difference in a probability", np.ptp(answers, axis=0).max(), 0)


def main() -> None:
    names = [*dict.fromkeys(row.method for row in LEARNING)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"{', '.join(names)} or augment; all by default")
    parser.add_argument("--part", choices=["learning", "cache"], help="both by default")
    parser.add_argument("--people", type=int, help="for a trial at another size")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {*names, "augment"}:
        parser.error(f"there is no method {min(unknown)}")

    def chosen(rows: list[Row], part: str) -> list[Row]:
        wanted = arguments.names or [*names, "augment"]
        rows = [row for row in rows if ("augment" if row.augment else row.method) in wanted]
        rows = [replace(row, people=arguments.people or row.people) for row in rows]
        return rows if arguments.part in (None, part) else []

    report = Report()
    with TemporaryDirectory() as scratch:
        if rows := chosen(LEARNING, "learning"):
            overall(report, [learning(report, row, Path(scratch)) for row in rows])
        for row in chosen(CACHING, "cache"):
            caching(report, row, Path(scratch))
    report.finish()


if __name__ == "__main__":
    main()
