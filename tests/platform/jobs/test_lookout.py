import time
from datetime import timedelta

import pytest
from celery import Celery
from django.db import connection
from django.utils import timezone

from tests.support import factories, servers
from tests.support.installation import ROOT, environment
from tests.support.results import sit
from voxtrail.interviews.services.safety import Distress, report_distress
from voxtrail.jobs.models import Job
from voxtrail_site import processes

pytestmark = pytest.mark.django_db(transaction=True)


def worker(home, broker, *extra):
    database = f"sqlite:///{connection.settings_dict['NAME']}"
    env = environment(home, DATABASE_URL=database, BROKER_URL=broker)
    return servers.running([*processes.worker("quick"), *extra], env=env, cwd=ROOT)


def test_a_worker_that_has_never_reached_redis_mails_a_call_for_help_and_catches_up(tmp_path):
    person = factories.participant(factories.study(responder_email="nurse@example.org"))
    session = sit(person, 1)
    Job.objects.update(due_at=timezone.now() - timedelta(minutes=1))
    report_distress(participant=person, distress=Distress.EMERGENCY, words="", at=timezone.now())

    def mailed():
        return any("nurse@example.org" in path.read_text() for path in tmp_path.glob("outbox/*"))

    with worker(tmp_path, f"redis+socket://{tmp_path}/absent"):
        servers.wait_for(mailed, "the mail", 60)
        servers.wait_for(session.results.exists, "the result", 60)


def test_a_worker_goes_on_taking_messages_if_redis_was_down_when_a_task_ended(tmp_path):
    def linger():
        with Celery(broker=redis.url, set_as_current=False) as sender:
            sender.send_task("linger", [str(tmp_path)], queue="quick")
        servers.wait_for((tmp_path / "begun").exists, "the task", 30)
        (tmp_path / "begun").unlink()

    task = "--include=tests.platform.jobs.lingering"
    with servers.redis_server() as redis, worker(tmp_path, redis.url, task):
        linger()
        redis.kill()
        (tmp_path / "released").touch()
        time.sleep(2)  # for it to end, and to try to say so
        redis.start()
        linger()
