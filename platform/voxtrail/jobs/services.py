"""Asking for work."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from celery import current_app
from django.db import transaction
from django.db.models import Q

from voxtrail.jobs.models import Job, Queue
from voxtrail.jobs.registry import HANDLERS

logger = logging.getLogger(__name__)

_publisher = ThreadPoolExecutor(max_workers=1, thread_name_prefix="publisher")
_unsent: set[str] = set()


def enqueue(kind: str, subject: int) -> None:
    """Owe some work. Call this inside the transaction that causes it."""
    enqueue_many(kind, [subject])


def enqueue_many(kind: str, subjects: Iterable[int]) -> None:
    queue = HANDLERS[kind].queue
    if Job.objects.bulk_create(Job(kind=kind, subject=pk, queue=queue) for pk in subjects):
        transaction.on_commit(partial(_wake_soon, queue.value))


def troubled(kind: str, subjects: Iterable[int]) -> set[int]:
    """Those of the subjects whose job has already failed, or taken its worker down, once."""
    jobs = Job.objects.filter(kind=kind, subject__in=subjects)
    return set(jobs.filter(Q(attempts__gt=1) | ~Q(error="")).values_list("subject", flat=True))


def wake(queue: str) -> None:
    """Tell a worker to look at a queue. If this fails, the next sweep does it."""
    _unsent.discard(queue)
    try:
        current_app.send_task("voxtrail.work", args=[queue], queue=queue)
    except Exception as error:
        logger.warning("Could not wake the %s workers: %s", queue, type(error).__name__)


def declare_queues() -> None:
    """Make the embedded broker's tables before several processes race to make them."""
    if current_app.conf.broker_url.startswith("sqla"):
        with current_app.connection_for_write() as broker:
            for queue in Queue.values:
                current_app.amqp.queues[queue](broker.default_channel).declare()


def _wake_soon(queue: str) -> None:
    # From another thread, so that a slow or absent broker never holds up a reply.
    if queue not in _unsent:
        _unsent.add(queue)
        _publisher.submit(wake, queue)
