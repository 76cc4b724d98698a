"""Doing the work that is owed, at least once."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from voxtrail.jobs.models import Job
from voxtrail.jobs.registry import HANDLERS

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=60)
FIRST_RETRY = timedelta(seconds=10)
# The waits double, so a job is tried for about a day before it is set aside.
MAX_ATTEMPTS = 13
# An urgent job counts no further, so it is tried every five minutes or so until it is done.
URGENT_ATTEMPTS = 6


def due(*queues: str) -> QuerySet[Job]:
    return Job.objects.filter(queue__in=queues, failed=False, due_at__lte=timezone.now())


def run_next(*queues: str) -> bool:
    """Run an urgent job or else the one that has waited longest. False if there is none."""
    job = _take(queues)
    if job is None:
        return False
    row = Job.objects.filter(pk=job.pk)
    handler = HANDLERS[job.kind]
    try:
        with _lease_renewed(row):
            handler.run(job.subject)
    except Exception as error:
        # Where, but not the message: it may quote a name or a transcript.
        where = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s raised %s\n%s", job, type(error).__name__, where)
        wait = handler.every or FIRST_RETRY * 2 ** (job.attempts - 1)
        row.update(due_at=timezone.now() + wait, error=type(error).__name__)
        return True
    if handler.every:
        row.update(due_at=timezone.now() + handler.every, attempts=0, error="")
        # Its predecessors that were set aside would each, if retried, become a second schedule.
        Job.objects.filter(kind=job.kind, failed=True).delete()
    else:
        row.delete()
    return True


def run_all(*queues: str) -> None:
    while run_next(*queues):
        pass


def schedule_periodic() -> None:
    """Give each periodic handler its one standing row."""
    kinds = {kind for kind, handler in HANDLERS.items() if handler.every}
    standing = Job.objects.filter(kind__in=kinds, failed=False).values_list("kind", flat=True)
    Job.objects.bulk_create(
        Job(kind=kind, queue=HANDLERS[kind].queue) for kind in kinds - set(standing)
    )


@transaction.atomic
def _take(queues: tuple[str, ...]) -> Job | None:
    waiting = due(*queues).select_for_update(skip_locked=True)
    waiting = waiting.order_by("due_at", "pk")
    urgent = [kind for kind, handler in HANDLERS.items() if handler.urgent]
    while job := waiting.filter(kind__in=urgent).first() or waiting.first():
        # Counted when taken, so that a job which kills its worker is set aside too.
        if job.attempts >= MAX_ATTEMPTS:
            job.failed = True
            job.save()
            continue
        job.attempts = min(
            job.attempts + 1, URGENT_ATTEMPTS if job.kind in urgent else MAX_ATTEMPTS
        )
        job.due_at = timezone.now() + LEASE
        job.save()
        # This run will see whatever its committed twins were asked to look at.
        twins = waiting.filter(kind=job.kind, subject=job.subject).values_list("pk", flat=True)
        Job.objects.filter(pk__in=list(twins)).delete()
        return job
    return None


@contextmanager
def _lease_renewed(row: QuerySet[Job]) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            # A missed renewal only means that the job may run twice.
            with suppress(DatabaseError):
                row.update(due_at=timezone.now() + LEASE)
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
