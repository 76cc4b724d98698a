"""Times one row, and judges its growth against what its job needs."""

import os
import re
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import connection

FLAT, LINEAR = "flat", "linear"
# A row may take this many times what its need predicts, and this many seconds more.
SLACK, NOISE = 1.5, 0.005
RUNS, ENOUGH_SECONDS = 5, 0.5

Work = Callable[[], object]


def processor_time() -> float:
    """With that of the commands that have been run. Unlike the clock, it ignores other work."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


class Timing(NamedTuple):
    row: "Row"
    seconds: float
    queries: int


@dataclass(frozen=True)
class Row:
    name: str
    need: str
    size: int
    unit: str
    # Prepares the work, untimed, and clears up after it.
    prepared: Callable[[], AbstractContextManager[Work]]
    # A first run in this process loads modules, and does not count. Other processes run once.
    warms: bool = True
    clock: Callable[[], float] = processor_time

    @classmethod
    def of(cls, name: str, need: str, size: int, unit: str, make: Callable[[], Work]) -> "Row":
        return cls(name, need, size, unit, lambda: nullcontext(make()))

    def matches(self, pattern: str) -> bool:
        return re.search(pattern, self.name) is not None

    def timed(self) -> Timing:
        """The quickest of a few runs, or a long one alone."""
        if self.warms and self.name not in _warm:
            _warm.add(self.name)
            self._run()
        runs = [self._run()]
        while self.warms and len(runs) < RUNS and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
            runs.append(self._run())
        return min(runs, key=lambda run: run.seconds)

    def _run(self) -> Timing:
        queries = 0

        def counted(execute: Callable[..., Any], *query: Any) -> Any:
            nonlocal queries
            queries += 1
            return execute(*query)

        with self.prepared() as work, connection.execute_wrapper(counted):
            began = self.clock()
            work()
            return Timing(self, self.clock() - began, queries)


_warm: set[str] = set()


def too_fast(small: Timing, large: Timing) -> bool:
    """Whether its time or its queries grow faster than its job needs."""
    needed = large.row.size / small.row.size if large.row.need == LINEAR else 1
    slow = large.seconds > SLACK * needed * small.seconds + NOISE
    return slow or large.queries > needed * small.queries


def confirmed(small: Timing, large: Timing) -> Timing:
    """A miss may rest on one run, where the small size had the best of five: so time it again."""
    if large.row.warms and too_fast(small, large):
        return min(large, large.row.timed(), key=lambda run: run.seconds)
    return large


def print_table(smalls: Sequence[Timing], larges: Sequence[Timing]) -> bool:
    """True if any row failed."""
    line = "{:<46} {:>25} {:>9} {:>9} {:>7}  {:<12} {:>11}  {}"
    print(line.format("", "Sizes", "Small ms", "Large ms", "Growth", "Needs", "Queries", ""))
    missed = 0
    for small, large in zip(smalls, larges, strict=True):
        row, failed = large.row, too_fast(small, large)
        missed += failed
        cells = (
            row.name,
            f"{small.row.size:,} → {row.size:,} {row.unit}",
            *(f"{1000 * each.seconds:,.1f}" for each in (small, large)),
            f"{large.seconds / small.seconds:.1f}x",
            f"{LINEAR} {row.size / small.row.size:.0f}x" if row.need == LINEAR else FLAT,
            f"{small.queries:,} → {large.queries:,}" if large.queries else "",
            "MISSED" if failed else "",
        )
        print(line.format(*cells).rstrip())
    print(f"{missed} of {len(larges)} rows grow faster than their job needs.")
    return missed > 0
