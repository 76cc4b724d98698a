"""What it costs to update one participant, in a small study and in one a hundred times its size."""

import statistics
import time
from typing import Any

from benchmarks.growth import grow
from benchmarks.installation import scratch_installation
from benchmarks.report import Report

SIZES = (35, 3_500)
ROUNDS = 30


def update_cost(report: Report) -> None:
    with scratch_installation():
        from voxtrail_site.demo.study import demo_study

        study = demo_study()
        originals = list(study.participants.values_list("pk", flat=True))
        timings, queries = [], []
        for size in SIZES:
            grow(originals, size)
            seconds, count = _measure(study)
            report.note(f"update one participant of {size}", 1000 * seconds, "ms")
            timings.append(seconds)
            queries.append(count)
    report.at_most("update time, 3,500 against 35 participants", timings[1] / timings[0], 1.2, "x")
    report.at_most("extra queries at 3,500 participants", queries[1] - queries[0], 0)


def _measure(study: Any) -> tuple[float, int]:
    """The latest session is scored and estimated afresh, as when it has just arrived."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from voxtrail.results.pipeline import update_participant

    timings, queries = [], 0
    for participant in study.participants.order_by("pk")[:ROUNDS]:
        participant.sessions.latest("started_at").scorings.all().delete()
        with CaptureQueriesContext(connection) as captured:
            start = time.perf_counter()
            update_participant(participant.pk)
            timings.append(time.perf_counter() - start)
        queries += len(captured)
    return statistics.median(timings), queries
