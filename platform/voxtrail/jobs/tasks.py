"""The two Celery tasks. A message names a queue and nothing else, so losing one loses nothing."""

import time

from celery import shared_task

from voxtrail.jobs import lookout, runner
from voxtrail.jobs.models import Queue
from voxtrail.jobs.services import wake

SHIFT_SECONDS = 5


@shared_task(name="voxtrail.work")
def work(queue: str) -> None:
    """Work for a short shift, then go to the back of the line so that other queues get a turn."""
    began = time.monotonic()
    if runner.due(queue)[1:].exists():
        wake(queue)  # a worker that is idle, which in its turn wakes the next
    with lookout.at_work:
        while runner.run_next(queue):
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
