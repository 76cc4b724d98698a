"""Doing the work that is owed, at least once."""

import logging
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime, timedelta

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

# The job that is running here, and after it those that it has taken along.
_held: ContextVar[list[Job]] = ContextVar("held")


def due(*queues: str) -> QuerySet[Job]:
    # `failed=False` would be sent as NOT failed, by which SQLite cannot walk the index in order.
    return Job.objects.filter(queue__in=queues, failed__in=[False], due_at__lte=timezone.now())


def run_next(*queues: str) -> bool:
    """Run an urgent job, a prompt one, or else the one that has waited longest. False if none."""
    waiting = due(*queues).select_for_update(skip_locked=True).order_by("due_at", "pk")
    urgent = _due_among(kind__in=_urgent(queues))
    return _run(_take(urgent, waiting.filter(prompt__in=[True]), waiting))


def run_urgent(*queues: str) -> None:
    kinds = _urgent(queues)
    # A look first, since to take a job is to take SQLite's write lock.
    while Job.objects.filter(kind__in=kinds, due_at__lte=timezone.now()).exists():
        if not _run(_take(_due_among(kind__in=kinds))):
            return


def _urgent(queues: tuple[str, ...]) -> list[str]:
    return [kind for kind, each in HANDLERS.items() if each.urgent and each.queue in queues]


def _run(job: Job | None) -> bool:
    if job is None:
        return False
    handler, held, began = HANDLERS[job.kind], [job], time.monotonic()
    try:
        with _holding(held):
            handler.run(job.subject)
    except Exception as error:
        # Where, but not the message: it may quote a name or a transcript.
        where = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s raised %s\n%s", job, type(error).__name__, where)
        wait = handler.every or _retry_wait(job)
        _rows(held).update(due_at=timezone.now() + wait, error=type(error).__name__)
        return True
    logger.info("Job %s took %.2f s", job, time.monotonic() - began)
    if handler.every:
        now = timezone.now()
        _rows(held).update(due_at=now + handler.every, done_at=now, attempts=0, error="")
        # Its predecessors that were set aside would each, if retried, become a second schedule.
        Job.objects.filter(kind=job.kind, failed=True).delete()
    else:
        _rows(held).delete()
    return True


@transaction.atomic
def take_along(subjects: Iterable[int]) -> set[int]:
    """For a handler that works in batches: those of the subjects that it may, and must, do too.

    Their jobs share this one's lease and its fate, so no other worker does them again. Only first
    tries go together: once a batch has failed, each is tried alone, and one bad subject harms no
    other.
    """
    held = _held.get([])
    if not held or (job := held[0]).attempts > 1:
        return set()
    others = list(_due_among(kind=job.kind, subject__in=subjects, attempts=0))
    _rows(others).update(attempts=1, due_at=_lease_end(job))
    held += others
    return {other.subject for other in others}


def run_all(*queues: str) -> None:
    while run_next(*queues):
        pass


def schedule_periodic() -> None:
    """Give each periodic handler its one standing row."""
    periodic = {kind: handler for kind, handler in HANDLERS.items() if handler.every}
    standing = set(
        Job.objects.filter(kind__in=periodic, failed=False).values_list("kind", flat=True)
    )
    Job.objects.bulk_create(
        Job(kind=kind, queue=handler.queue, prompt=handler.prompt)
        for kind, handler in periodic.items()
        if kind not in standing
    )


@transaction.atomic
def _take(*lines: QuerySet[Job]) -> Job | None:
    """The head of the first line that has one."""
    while job := next(filter(None, (line.first() for line in lines)), None):
        # Counted when taken, so that a job which kills its worker is set aside too.
        if job.attempts >= MAX_ATTEMPTS:
            job.failed = True
            job.save()
            continue
        urgent = job.kind in _urgent((job.queue,))
        job.attempts = min(job.attempts + 1, URGENT_ATTEMPTS if urgent else MAX_ATTEMPTS)
        job.due_at = _lease_end(job)
        job.save()
        # This run will see whatever its committed twins were asked to look at.
        _rows(_due_among(kind=job.kind, subject=job.subject)).delete()
        return job
    return None


def _due_among(**which: object) -> QuerySet[Job]:
    """Locks jobs by their kind. It names no queue, or SQLite would search the whole of that."""
    jobs = Job.objects.filter(**which, failed=False, due_at__lte=timezone.now())
    return jobs.select_for_update(skip_locked=True).order_by("due_at", "pk")


def _rows(jobs: Iterable[Job]) -> QuerySet[Job]:
    return Job.objects.filter(pk__in=[job.pk for job in jobs])


def _retry_wait(job: Job) -> timedelta:
    return FIRST_RETRY * 2 ** (job.attempts - 1)


def _lease_end(job: Job) -> datetime:
    """A job that kills its worker waits as long for its next try as one that raises."""
    return timezone.now() + max(LEASE, _retry_wait(job))


@contextmanager
def _holding(held: list[Job]) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            # A missed renewal only means that the job may run twice.
            with suppress(DatabaseError):
                _rows(held).update(due_at=_lease_end(held[0]))
            connection.close()

    thread, token = threading.Thread(target=renew, daemon=True), _held.set(held)
    thread.start()
    try:
        yield
    finally:
        _held.reset(token)
        finished.set()
        thread.join()
