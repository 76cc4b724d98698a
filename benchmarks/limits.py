"""Input past each stated limit, through a real server or command under a memory cap.

    make bench NAME=limits [ARGS="bodies files rates"]

A time runs from a request's first byte to the end of its refusal, or is a command's whole run.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.installation import scratch_installation
from benchmarks.report import Report
from tests.support.limits import Limit, Outcome
from tests.support.limits.site import MEMORY_CAP, cap_memory, capped_site

GROUPS = ("bodies", "rates", "files")


def capped(*arguments: str) -> Outcome:
    start = time.perf_counter()
    done = subprocess.run(arguments, preexec_fn=cap_memory, capture_output=True, text=True)
    return Outcome(done.returncode, done.stderr, time.perf_counter() - start)


def voxtrail(arguments: list[str]) -> Outcome:
    return capped(str(Path(sys.executable).with_name("voxtrail")), *arguments)


def measure(report: Report, limits: list[Limit], *means: Any) -> None:
    for limit in limits:
        for attempt in limit.attempts:
            name, outcome = f"{limit.what:.46}: {attempt.name}", attempt.make(*means)
            if attempt.refused(outcome):
                report.at_most(name, round(outcome.seconds, 3), 1, "s")
            else:
                print(f"{name} was not refused: {outcome.status} {outcome.text[-300:]!r}")
                report.missed += 1


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(GROUPS))
def main(groups: tuple[str, ...]) -> None:
    if "MemoryError" not in capped(sys.executable, "-c", f"bytearray({MEMORY_CAP})").text:
        raise SystemExit("This system does not enforce RLIMIT_DATA.")
    groups, report = groups or GROUPS, Report()
    report.note("Memory cap of each process", MEMORY_CAP / 2**20, "MiB")
    with scratch_installation(), TemporaryDirectory() as folder:
        from tests.support.limits import bodies, files, rates

        if served := bodies.BODIES * ("bodies" in groups) + rates.RATES * ("rates" in groups):
            with capped_site(Path(folder, "home")) as site:
                measure(report, served, site)
        if "files" in groups:
            measure(report, files.FILES, voxtrail, Path(folder))
    report.finish()


if __name__ == "__main__":
    main()
