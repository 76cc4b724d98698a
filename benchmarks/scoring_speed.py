"""How fast `voxtrail score` gets through a table of varied answers, start-up included."""

import random
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Report
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.simulation import simulate_cohort
from voxtrail_analytics.tables import write_csv


def simulated_answers(count: int) -> Iterator[list[object]]:
    """Whole items, each as one transcript: the slower case, as its parts must be found."""
    battery, rng = default_battery(), random.Random(0)
    people = simulate_cohort(count // len(battery.items) + 1, 1, 0)
    for index in range(count):
        person, item = (
            people[index // len(battery.items)],
            battery.items[index % len(battery.items)],
        )
        form = rng.choice(battery.rotating_forms)
        at = datetime.fromisoformat("2027-01-01T10:00-05:00") + timedelta(days=rng.randrange(365))
        turns = (
            turn
            for part in battery.parts(item.number, form)
            for turn in person.speak(1, item.number, part.number, form, at)
        )
        yield [
            item.number,
            rng.choice((" ", ". ")).join(turns),
            form,
            at.isoformat(),
            "America/New_York",
        ]


def _seconds(count: int, folder: Path) -> float:
    path = folder / "answers.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_csv(
            stream,
            [("item", "transcript", "form", "answered_at", "timezone"), *simulated_answers(count)],
        )
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("voxtrail"), "score", path]
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    seconds = time.perf_counter() - start
    if printed.count(b"\n") != count + 1:
        raise RuntimeError("voxtrail score did not print a row for each answer")
    return seconds


def score_table(report: Report) -> None:
    with TemporaryDirectory() as folder:
        small, large = (_seconds(count, Path(folder)) for count in (1_000, 10_000))
    report.at_most("voxtrail score, 10,000 simulated answers", large, 5, "s")
    report.at_most("voxtrail score, 10,000 answers against 1,000", large / small, 10, "x")


if __name__ == "__main__":
    score_table(report := Report())
    report.finish()
