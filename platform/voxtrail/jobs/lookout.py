"""A worker's own look at the database, so that work goes on whatever becomes of the broker."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from datetime import timedelta
from functools import partial

from django.db import Error, connection
from django.utils import timezone

from voxtrail.jobs import runner
from voxtrail.jobs.models import Queue

logger = logging.getLogger(__name__)

EVERY_SECONDS = 5
# Three sweeps. Until then a message is taken to be on its way.
PATIENCE = timedelta(seconds=30)

# Held by whichever thread is working, since a worker has memory for one job at a time.
at_work = threading.Lock()


def start(queues: Collection[str]) -> None:
    _keep_doing(partial(_catch_up, queues))
    if Queue.QUICK in queues:
        # In a thread of its own, so that it does not wait for the job in hand either.
        _keep_doing(partial(runner.run_urgent, Queue.QUICK))


def _catch_up(queues: Collection[str]) -> None:
    overdue = runner.due(*queues).filter(due_at__lt=timezone.now() - PATIENCE)
    while overdue.exists() and at_work.acquire(blocking=False):
        try:
            if not runner.run_next(*queues):
                return
        finally:
            at_work.release()


def _keep_doing(look: Callable[[], None]) -> None:
    def again_and_again() -> None:
        while True:
            time.sleep(EVERY_SECONDS)
            try:
                look()
            except (Error, OSError) as error:
                logger.warning("Could not look for work: %s", type(error).__name__)
            connection.close()

    threading.Thread(target=again_and_again, name="lookout", daemon=True).start()
