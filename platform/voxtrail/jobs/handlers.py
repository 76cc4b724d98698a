"""The queue's own housekeeping."""

from datetime import timedelta

from celery import current_app

from voxtrail.jobs import heartbeat
from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import periodic

periodic("jobs.forget_the_dead", every=timedelta(days=1))(heartbeat.forget_the_dead)


@periodic("jobs.purge_broker", every=timedelta(hours=1))
def purge_broker() -> None:
    """The embedded broker keeps delivered messages for ever. The next sweep redoes any wake-up."""
    with current_app.connection_for_write() as broker:
        for queue in Queue.values:
            broker.default_channel.queue_purge(queue)
