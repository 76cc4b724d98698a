"""Urgent work waits neither for the broker nor for the job in hand: a thread looks out for it."""

import logging
import threading
import time

from django.db import Error, connection

from voxtrail.jobs import runner
from voxtrail.jobs.models import Queue

logger = logging.getLogger(__name__)

EVERY_SECONDS = 5


def start() -> None:
    threading.Thread(target=_keep_looking, name="lookout", daemon=True).start()


def _keep_looking() -> None:
    while True:
        time.sleep(EVERY_SECONDS)
        try:
            runner.run_urgent(Queue.QUICK)
        except (Error, OSError) as error:
            logger.warning("Could not look for urgent work: %s", type(error).__name__)
        connection.close()
