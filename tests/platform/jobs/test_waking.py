import pytest
from celery import current_app

from voxtrail.jobs import tasks
from voxtrail.jobs.handlers import purge_broker
from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import HANDLERS, Handler
from voxtrail.jobs.services import enqueue_many, finish_waking, wake


def waiting(queue):
    with current_app.connection_for_write() as broker:
        return broker.default_channel.queue_declare(queue).message_count


@pytest.fixture(autouse=True)
def _empty_broker():
    finish_waking()
    purge_broker()


def test_wake_ups_do_not_pile_up_behind_a_busy_worker():
    for _ in range(5):
        wake(Queue.SPEECH.value)
    assert (waiting("speech"), waiting("bulk")) == (1, 0)


@pytest.mark.parametrize(("jobs", "calls"), [(1, 0), (2, 1)])
def test_a_worker_with_a_backlog_calls_another_before_it_starts(db, monkeypatch, jobs, calls):
    seen = []
    handler = Handler(lambda _: seen.append(waiting("speech")), Queue.SPEECH)
    monkeypatch.setitem(HANDLERS, "test", handler)
    enqueue_many("test", range(jobs))
    tasks.work("speech")
    assert seen[0] == calls
