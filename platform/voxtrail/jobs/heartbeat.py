"""Which processes are alive, on whatever machine. Each says so in the database."""

import atexit
import logging
import os
import socket
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from voxtrail.jobs.models import Heartbeat, Queue

logger = logging.getLogger(__name__)

WEB, SCHEDULER = "web", "scheduler"
ROLES = (WEB, *Queue.values, SCHEDULER)
EVERY = timedelta(seconds=15)
SILENCE = 4 * EVERY


def alive() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=timezone.now() - SILENCE)


def counts() -> Counter[str]:
    return Counter(alive().values_list("role", flat=True))


def start(roles: Sequence[str], fingerprint: str, on_beat: Callable[[], None]) -> None:
    """Beat until this process exits. From a thread, so that a long job does not look like death."""
    process, stopping = f"{socket.gethostname()}:{os.getpid()}", threading.Event()

    def keep_beating() -> None:
        while not stopping.is_set():
            try:
                _beat(process, roles, fingerprint)
                on_beat()
            except (Error, OSError) as error:
                logger.warning("Missed a heartbeat: %s", type(error).__name__)
            connection.close()
            stopping.wait(EVERY.total_seconds())
        with suppress(Error):
            Heartbeat.objects.filter(process=process).delete()

    thread = threading.Thread(target=keep_beating, name="heartbeat", daemon=True)
    thread.start()
    atexit.register(thread.join, 2)
    atexit.register(stopping.set)  # the last registered runs first


def forget_the_dead() -> None:
    Heartbeat.objects.filter(seen_at__lt=timezone.now() - SILENCE).delete()


def _beat(process: str, roles: Sequence[str], fingerprint: str) -> None:
    Heartbeat.objects.bulk_create(
        [Heartbeat(process=process, role=role, fingerprint=fingerprint) for role in roles],
        update_conflicts=True,
        unique_fields=["process", "role"],
        update_fields=["seen_at", "fingerprint"],
    )
