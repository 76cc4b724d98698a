"""Many signed interviews at once over HTTP, while a worker analyses real speech.

A turn's time counts from when it was due, not from when it was sent, so a stall delays every turn
that falls in it. The load is made on the same machine, and takes its share of the cores.
"""

import random
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

import click
import numpy as np

from benchmarks.report import Report
from benchmarks.rig import traffic
from benchmarks.rig.site import Site, embedded, production
from tests.support.servers import wait_for

PACE_SECONDS = 5
HOLD_SECONDS = 60
TARGET_MS = 250
BESIDE_BULK_MS = 1000  # on SQLite a turn waits for each bulk writer's current transaction
ALEXA_WAITS_MS = 8000
RAMP = (300, 450, 700, 1000, 1500, 2200, 3300)  # the load of this many interviews
RAMP_SECONDS = 5
TURNS = 45  # an interview has at least this many


@dataclass
class Turns:
    milliseconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def p99(self) -> float:
        return float(np.percentile(self.milliseconds, 99))


class Crowd:
    """Seats, each of which holds one interview after another."""

    def __init__(self, site: Site, seats: int, turns: float) -> None:
        self.site = site
        self.members = site.ask("enrol", site.study, 2 * seats + int(turns / TURNS))
        for member in self.members:
            traffic.words_of(member)
        waiting, post = iter(self.members), partial(traffic.post_to_skill, site.url)
        self.seats = [
            chain.from_iterable(traffic.interview(site, member, post) for member in waiting)
            for _ in range(seats)
        ]

    @property
    def finished(self) -> set[int]:
        return {member.pk for member in self.members if member.finished}

    def talk(self, pace: float, over: Callable[[float], bool]) -> Turns:
        """A turn from each seat every `pace` seconds, until `over` is true of a turn's due time."""
        turns, chance, start = Turns(), random.Random(0), time.monotonic() + 0.5

        def sit(seat: Iterator[None], due: float) -> None:
            while not over(due):
                time.sleep(max(start + due - time.monotonic(), 0))
                try:
                    next(seat)
                except traffic.Unacknowledged as error:
                    turns.errors.append(str(error))
                turns.milliseconds.append(1000 * (time.monotonic() - start - due))
                due += pace

        with ThreadPoolExecutor(len(self.seats)) as pool:
            list(pool.map(sit, self.seats, [chance.uniform(0, pace) for _ in self.seats]))
        return turns


def _advance(seat: Iterator[None], turns: int) -> None:
    for _ in range(turns):
        next(seat)


@contextmanager
def speech_backlog(site: Site, scale: float) -> Iterator[None]:
    """Uploads whole sessions, so that the speech worker is never without one."""
    stop, people = threading.Event(), iter(site.ask("enrol", site.study, 100))
    files = dict(islice(traffic.whole_session().items(), max(round(18 * scale), 1)))

    def supply() -> None:
        while not stop.is_set():
            if site.ask("untranscribed") <= len(files):
                traffic.upload(site, next(people), files).raise_for_status()
            stop.wait(2)

    with ThreadPoolExecutor(1) as pool:
        supplying = pool.submit(supply)
        try:
            yield
        finally:
            stop.set()
        supplying.result()


def hold(
    report: Report, crowd: Crowd, name: str, over: Callable[[float], bool], target: int
) -> None:
    heard, finished = crowd.site.ask("analysed_seconds"), len(crowd.finished)
    turns = crowd.talk(PACE_SECONDS, over)
    report.note(
        f"{name}: turns, from {len(crowd.seats)} interviews at once", len(turns.milliseconds)
    )
    report.at_least("  interviews that ended meanwhile", len(crowd.finished) - finished, 1)
    heard = crowd.site.ask("analysed_seconds") - heard
    report.at_least("  audio analysed meanwhile", heard, 1, "s")
    report.at_most(f"  errors {' '.join(set(turns.errors))}", len(turns.errors), 0)
    report.note("  median", float(np.median(turns.milliseconds)), "ms")
    report.at_most("  99th percentile", turns.p99, target, "ms")
    report.at_most("  slowest", max(turns.milliseconds), ALEXA_WAITS_MS, "ms")


def ramp(report: Report, crowd: Crowd, name: str, scale: float) -> None:
    """The same seats talk ever faster, until the target is missed."""
    held = 0
    for interviews in (round(scale * step) for step in RAMP):
        pace = PACE_SECONDS * len(crowd.seats) / interviews
        turns = crowd.talk(pace, lambda due: due >= RAMP_SECONDS)
        rate = interviews // PACE_SECONDS
        report.note(f"{name}: 99th percentile at {rate} turns a second", turns.p99, "ms")
        if turns.errors or turns.p99 > TARGET_MS:
            break
        held = interviews
    report.note(f"{name}: the most held in the ramp, as interviews at once", held)


def check_records(report: Report, crowd: Crowd, name: str) -> None:
    site = crowd.site
    report.note(f"{name}: turns acknowledged in all", sum(len(m.turns) for m in crowd.members))
    report.at_most("  lost or doubled", traffic.wrong_turns(site, crowd.members), 0)
    # Logs name an error and leave out its message, which here would be "database is locked".
    report.at_most("  database errors in any process's log", site.logged("OperationalError"), 0)
    site.wait_until_idle("quick")
    report.at_most(
        "  finished interviews with no result", len(crowd.finished - site.ask("scored")), 0
    )


def warm_up(crowd: Crowd) -> None:
    """Spreads the seats over the battery, so that interviews end and begin all the time."""
    wait_for(lambda: crowd.site.ask("analysed_seconds"), "the speech worker's models", 1800)
    with ThreadPoolExecutor(4) as pool:
        places = np.linspace(0, TURNS + 10, len(crowd.seats), dtype=int)
        list(pool.map(_advance, crowd.seats, places))
    crowd.site.wait_until_idle("quick")


def on_postgresql(report: Report, scale: float) -> None:
    seats = max(round(200 * scale), 10)
    with production() as site:
        site.serve()
        for queue in ("quick", "speech", "bulk"):
            site.add_worker(queue)
        with speech_backlog(site, scale):
            crowd = Crowd(site, seats, seats * HOLD_SECONDS / PACE_SECONDS + scale * sum(RAMP))
            warm_up(crowd)
            hold(report, crowd, "PostgreSQL", lambda due: due >= HOLD_SECONDS, TARGET_MS)
            ramp(report, crowd, "PostgreSQL", scale)
        report.note("PostgreSQL: connections", site.ask("connections"))
        check_records(report, crowd, "PostgreSQL")


def on_sqlite(report: Report, scale: float) -> None:
    seats, roster = max(round(25 * scale), 10), round(10_000 * scale)
    with embedded() as site, ThreadPoolExecutor(1) as pool:
        with speech_backlog(site, scale):
            crowd = Crowd(site, 4 * seats, seats * 200 + scale * sum(RAMP))
            warm_up(crowd)
            ramp(report, crowd, "Embedded", scale)
            crowd.seats = crowd.seats[::4]
            bulk = pool.submit(site.clerk("bulk"), "do_everything", roster, roster // 10)
            name = "Embedded, beside bulk work"
            hold(
                report, crowd, name, lambda due: due > HOLD_SECONDS and bulk.done(), BESIDE_BULK_MS
            )
            report.note("  the bulk work took", bulk.result(), "s")
        check_records(report, crowd, "Embedded")


@click.command()
@click.option("--mode", type=click.Choice(["postgresql", "embedded"]), help="Only this one.")
@click.option("--scale", default=1.0, help="Below 1, a smaller run that shows less.")
def main(mode: str | None, scale: float) -> None:
    report = Report()
    if mode != "embedded":
        on_postgresql(report, scale)
    if mode != "postgresql":
        on_sqlite(report, scale)
    report.finish()


if __name__ == "__main__":
    main()
