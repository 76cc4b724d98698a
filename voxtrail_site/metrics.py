"""Prometheus metrics.

Requests are counted by the process that serves them, and summed over one `voxtrail run web`. The
rest is read from the database at each scrape, so every web server gives the whole installation's.
"""

import os
from collections import Counter as Tally
from collections.abc import Iterable, Iterator, Mapping

from django.db import Error
from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from voxtrail.backup.standing import last_backup
from voxtrail.jobs import heartbeat, status
from voxtrail.jobs.registry import HANDLERS

AREAS = ("alexa", "go", "api", "dashboard")  # a path's first part; all else is "staff"
TURN_ROUTES = {"alexa/": "alexa", "go/<str:secret>/press": "browser"}
BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8)  # Alexa waits about 8 seconds

_requests = Counter("voxtrail_requests", "Requests answered.", ["area", "status"])
_seconds = Histogram("voxtrail_request_seconds", "Time to answer.", ["area"], buckets=BUCKETS)
_turns = Histogram("voxtrail_turn_seconds", "Time to answer a turn.", ["channel"], buckets=BUCKETS)
for _area in (*AREAS, "staff"):
    _requests.labels(_area, "5xx")  # from zero, or Prometheus would not see the first as a rise


def count_request(path: str, route: str, status_code: int, seconds: float) -> None:
    first = path.lstrip("/").partition("/")[0]
    area = first if first in AREAS else "staff"
    _requests.labels(area, f"{status_code // 100}xx").inc()
    _seconds.labels(area).observe(seconds)
    # Anyone can send a request that is refused at once, and that must not flatter the figure.
    if route in TURN_ROUTES and status_code // 100 != 4:
        _turns.labels(TURN_ROUTES[route]).observe(seconds)


def exposition() -> bytes:
    registry = CollectorRegistry()
    shared = "PROMETHEUS_MULTIPROC_DIR" in os.environ
    registry.register(MultiProcessCollector(None) if shared else REGISTRY)
    registry.register(_Installation())
    return generate_latest(registry)


class _Installation(Collector):
    def collect(self) -> Iterable[Metric]:
        try:
            found = [*_from_database()]
        except Error:
            found = []
        up = GaugeMetricFamily("voxtrail_database_up", "1 if it answers.", value=bool(found))
        return [up, *found]


def _from_database() -> Iterator[Metric]:
    backlogs, alive = status.backlogs(), heartbeat.counts()
    waiting = {each.queue.value: each.waiting for each in backlogs}
    waits = {each.queue.value: each.wait.total_seconds() for each in backlogs}
    yield _gauge("jobs_waiting", "Jobs that are due and that no worker holds.", "queue", waiting)
    yield _gauge("jobs_oldest_wait_seconds", "How long the oldest has been due.", "queue", waits)

    retrying, failed = (Tally(dict.fromkeys(HANDLERS, 0)) for _ in range(2))
    for failure in status.failures():
        (failed if failure.failed else retrying)[failure.kind] += failure.count
    yield _gauge("jobs_retrying", "Jobs that went wrong and will be tried again.", "kind", retrying)
    yield _gauge("jobs_failed", "Jobs that have been set aside.", "kind", failed)

    done = {each.kind: each.done_at.timestamp() for each in status.schedules() if each.done_at}
    yield _gauge("periodic_done_timestamp_seconds", "When it last succeeded.", "kind", done)
    running = {role: alive[role] for role in heartbeat.ROLES}
    yield _gauge("processes", "Processes heard from in the last minute.", "role", running)
    backed_up = made.timestamp() if (made := last_backup()) else 0
    yield GaugeMetricFamily("voxtrail_backup_timestamp_seconds", "0 if none.", value=backed_up)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"voxtrail_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
