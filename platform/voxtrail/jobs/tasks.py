"""The two Celery tasks. A message names a queue and nothing else, so losing one loses nothing."""

import time

from celery import shared_task
from django.db import connection

from voxtrail.jobs import runner
from voxtrail.jobs.models import Queue
from voxtrail.jobs.services import wake

SHIFT_SECONDS = 5
# SQLite has no queue of writers: one that is waiting looks again every tenth of a second. Jobs run
# back to back would keep an Alexa turn out for seconds.
STRETCH_SECONDS, PAUSE_SECONDS = 0.4, 0.11


@shared_task(name="voxtrail.work")
def work(queue: str) -> None:
    """Work for a short shift, then go to the back of the line so that other queues get a turn."""
    began = rested = time.monotonic()
    while runner.run_next(queue):
        if connection.vendor == "sqlite" and time.monotonic() > rested + STRETCH_SECONDS:
            time.sleep(PAUSE_SECONDS)
            rested = time.monotonic()
        if time.monotonic() > began + SHIFT_SECONDS:
            wake(queue)
            return


@shared_task(name="voxtrail.sweep")
def sweep() -> None:
    """Wake the workers for jobs that nobody holds."""
    runner.schedule_periodic()
    for queue in Queue.values:
        if runner.due(queue).exists():
            wake(queue)
