"""Asking for work."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from celery import current_app
from django.db import connection, transaction
from django.db.models import QuerySet

from voxtrail.jobs.models import Job, Queue
from voxtrail.jobs.registry import HANDLERS

logger = logging.getLogger(__name__)

_publisher = ThreadPoolExecutor(max_workers=1, thread_name_prefix="publisher")
_unsent: set[str] = set()


def enqueue(kind: str, subject: int, *, prompt: bool = False) -> None:
    """Owe some work. Call this inside the transaction that causes it."""
    enqueue_many(kind, [subject], prompt=prompt)


def enqueue_many(
    kind: str, subjects: Iterable[int] | QuerySet[Any, int], *, prompt: bool = False
) -> None:
    """Ids that are given as a query never leave the database, so a whole cohort takes no time."""
    queue = HANDLERS[kind].queue
    job = partial(Job, kind=kind, queue=queue, prompt=prompt or HANDLERS[kind].prompt)
    if isinstance(subjects, QuerySet):
        added = _insert_for_each(job(), subjects)
    else:
        added = len(Job.objects.bulk_create(job(subject=subject) for subject in subjects))
    if added:
        transaction.on_commit(partial(_wake_soon, queue.value))


def troubled(kind: str, subjects: Iterable[int]) -> set[int]:
    """Those of the subjects whose job has failed, or taken its worker down, twice.

    Once says nothing of the subject: the worker may have been restarted, or its batch at fault.
    """
    jobs = Job.objects.filter(kind=kind, subject__in=subjects, attempts__gt=2)
    return set(jobs.values_list("subject", flat=True))


def wake(queue: str) -> None:
    """Tell a worker to look at a queue. If this fails, the next sweep does it."""
    _unsent.discard(queue)
    try:
        with current_app.producer_or_acquire() as producer:
            # One that is waiting says the same. More would pile up behind a busy or absent worker.
            waiting = current_app.amqp.queues[queue](producer.channel).queue_declare()
            if not waiting.message_count:
                current_app.send_task("voxtrail.work", [queue], queue=queue, producer=producer)
    except Exception as error:
        logger.warning("Could not wake the %s workers: %s", queue, type(error).__name__)


def finish_waking() -> None:
    """Wait for the wake-ups that are on their way, as before the broker's folder is removed."""
    _publisher.submit(lambda: None).result()


def declare_queues() -> None:
    """Make the embedded broker's tables before several processes race to make them."""
    if current_app.conf.broker_url.startswith("sqla"):
        with current_app.connection_for_write() as broker:
            for queue in Queue.values:
                current_app.amqp.queues[queue](broker.default_channel).declare()


def _insert_for_each(job: Job, subjects: QuerySet[Any, int]) -> int:
    """Django has no INSERT ... SELECT."""
    shared = [field for field in Job._meta.fields if field.name not in ("id", "subject")]
    values = [field.get_db_prep_save(field.pre_save(job, True), connection) for field in shared]
    columns = ", ".join(connection.ops.quote_name(field.name) for field in shared)
    select, parameters = subjects.order_by().query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Job._meta.db_table} ({columns}, subject) "
            f"SELECT {'%s, ' * len(shared)} ids.* FROM ({select}) AS ids",
            [*values, *parameters],
        )
        return cursor.rowcount


def _wake_soon(queue: str) -> None:
    # From another thread, so that a slow or absent broker never holds up a reply.
    if queue not in _unsent:
        _unsent.add(queue)
        _publisher.submit(wake, queue)
