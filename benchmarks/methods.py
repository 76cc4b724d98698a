"""Published methods on a generated corpus: do they learn, do they leak, and does the cache pay?

The corpus is simulated, so these figures test the code and are no evidence about MCI.
"""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from scipy.stats import norm

from benchmarks import methods_language, methods_rows
from benchmarks.methods_rows import FROZEN, Row
from benchmarks.report import Report
from voxtrail_analytics.methods.cache import Cache
from voxtrail_analytics.methods.corpus import Corpus
from voxtrail_analytics.methods.evaluation import cross_validate
from voxtrail_analytics.methods.generated import generate, shuffle_by_person, write
from voxtrail_analytics.methods.reading import read_corpus
from voxtrail_analytics.methods.runs import Design, Run

ROWS = [*methods_rows.ROWS, *methods_language.ROWS]


class Forgetful(Cache):
    def put(self, key: str, array: np.ndarray) -> np.ndarray:
        return array


@cache
def corpus_of(
    scratch: Path, people: int, visits: int, sentences: int, changing: float, *, aloud: bool
) -> Corpus:
    """Written as CHAT files and read back, as a user's would be."""
    folder = scratch / f"{people}-{visits}-{sentences}-{changing}-{aloud}"
    write(
        generate(people, visits=visits, sentences=sentences, changing=changing), folder, aloud=aloud
    )
    return read_corpus(folder)


def learning(report: Report, row: Row, scratch: Path) -> None:
    design = Design(row.task, row.folds, cache=Cache(scratch / "cache"))
    run = Run(row.method, row.given, design)
    aloud = run.estimator.needs_audio or "time" in row.settings.get("inputs", "")
    changing = 2 / 3 if row.task == "change" else 0
    corpus = corpus_of(scratch, row.people, row.visits, row.sentences, changing, aloud=aloud)
    print(f"\n{row.title}; {row.people} people x {row.visits}, {row.folds} folds", flush=True)
    started = perf_counter()
    accuracy = run(corpus).result.figures["accuracy"].value
    if row.weak:
        report.note("  planted: accuracy (weak in its paper)", accuracy)
    else:
        report.at_least("  planted: accuracy", accuracy, 0.8)

    shuffled = run(shuffle_by_person(corpus))
    balanced = shuffled.result.figures["balanced_accuracy"].value
    samples, chance = shuffled.repeats[0].samples, 1 / run.context.classes
    people = np.bincount([label for _, label in {(each.person, each.label) for each in samples}])
    # The 99% band of someone who guesses, counting people and not visits.
    band = norm.ppf(0.995) * chance * np.sqrt((chance * (1 - chance) / people).sum())
    report.note("  shuffled by person: balanced accuracy", balanced)
    report.at_most(f"  its distance from {chance:.2f}", abs(balanced - chance), round(band, 3))
    report.note("  took", round(perf_counter() - started), "s")


def caching(report: Report, row: Row, scratch: Path, people: int) -> None:
    corpus = corpus_of(scratch, people, 1, row.sentences, 0, aloud=True)
    run = Run(row.method, row.given, Design(cache=Forgetful()))
    run.estimator.fit(corpus.posed("state")[:: people // 2])  # so that neither side loads a model
    seconds, answers = [], []
    for kept in (Cache(scratch / f"cache-{row.method}"), Forgetful()):
        run.context.cache, started = kept, perf_counter()
        answers.append(cross_validate(run.estimator, corpus, folds=10).probabilities)
        seconds.append(perf_counter() - started)
    print(f"\n{row.title}; {people} people, 10 folds, from an empty cache", flush=True)
    report.note("  encoding again in each fold", seconds[1], "s")
    report.at_least("  the cache is faster by", seconds[1] / seconds[0], 5, "times")
    report.at_most("  largest difference in a probability", np.ptp(answers, axis=0).max(), 0)


def main() -> None:
    names = [*dict.fromkeys(row.method for row in ROWS)]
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
        return rows if arguments.part in (None, part) else []

    report = Report()
    with TemporaryDirectory() as scratch:
        for row in chosen(ROWS, "learning"):
            learning(report, replace(row, people=arguments.people or row.people), Path(scratch))
        for row in chosen(FROZEN, "cache"):
            caching(report, row, Path(scratch), arguments.people or 10)
    report.finish()


if __name__ == "__main__":
    main()
