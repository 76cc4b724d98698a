from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest
from django.db import connection, transaction
from django.utils import timezone

from tests.support import factories
from voxtrail.jobs import runner
from voxtrail.jobs.models import Job, Queue
from voxtrail.jobs.registry import HANDLERS, Handler
from voxtrail.jobs.services import enqueue, enqueue_many, troubled
from voxtrail.studies.models import Participant

pytestmark = pytest.mark.django_db


@pytest.fixture
def register(monkeypatch):
    def register(function, every=None):
        monkeypatch.setitem(HANDLERS, "test", Handler(function, Queue.QUICK, every))

    return register


def test_twin_jobs_run_once_and_leave_no_row(register):
    done = []
    register(done.append)
    for subject in (1, 2, 1):
        enqueue("test", subject)
    runner.run_all(Queue.QUICK)
    assert done == [1, 2]
    assert not Job.objects.exists()


def test_work_asked_for_during_a_run_is_not_lost(register):
    runs = []

    def handler(subject):
        runs.append(subject)
        if len(runs) == 1:
            enqueue("test", subject)

    register(handler)
    enqueue("test", 1)
    runner.run_all(Queue.QUICK)
    assert runs == [1, 1]


def test_a_rolled_back_write_owes_nothing(register):
    register(print)
    with transaction.atomic():
        enqueue("test", 1)
        transaction.set_rollback(True)
    assert not Job.objects.exists()


def test_a_dead_workers_job_falls_due_again(register, time_machine):
    def die(subject):
        raise SystemExit

    register(die)
    enqueue("test", 1)
    with pytest.raises(SystemExit):
        runner.run_next(Queue.QUICK)
    assert not runner.due(Queue.QUICK)
    time_machine.move_to(timezone.now() + runner.LEASE * 2)
    assert runner.due(Queue.QUICK)


def test_a_failing_job_blocks_nothing_and_is_set_aside(register, time_machine, caplog):
    done = []
    words = "what the participant " + "said"

    def handler(subject):
        if subject == 1:
            raise RuntimeError(words)
        done.append(subject)

    register(handler)
    enqueue("test", 1)
    enqueue("test", 2)
    runner.run_all(Queue.QUICK)
    assert done == [2]
    for _ in range(runner.MAX_ATTEMPTS):
        time_machine.move_to(timezone.now() + timedelta(days=1))
        runner.run_all(Queue.QUICK)
    job = Job.objects.get()
    assert (job.failed, job.error) == (True, "RuntimeError")
    assert "RuntimeError" in caplog.text
    assert words not in caplog.text


def test_a_periodic_job_waits_its_interval(register, time_machine):
    runs = []
    register(runs.append, every=timedelta(hours=1))
    for minutes in (0, 30, 31):
        time_machine.move_to(timezone.now() + timedelta(minutes=minutes))
        runner.schedule_periodic()
        runner.run_all(Queue.QUICK)
    assert len(runs) == 2
    assert Job.objects.filter(kind="test").count() == 1


def test_urgent_work_goes_first_and_outlasts_an_outage(register, monkeypatch, time_machine):
    done, down = [], True

    def mail(subject):
        done.append("mail")
        if down:
            raise OSError

    register(done.append)
    monkeypatch.setitem(HANDLERS, "mail", Handler(mail, Queue.QUICK, urgent=True))
    enqueue("test", 1)
    enqueue("mail", 1)
    runner.run_all(Queue.QUICK)
    assert done == ["mail", 1]
    for attempt in range(1, 2 * runner.MAX_ATTEMPTS):
        down = attempt < 2 * runner.MAX_ATTEMPTS - 1
        time_machine.move_to(timezone.now() + timedelta(minutes=6))
        runner.run_all(Queue.QUICK)
        assert done.count("mail") == attempt + 1
    assert not Job.objects.exists()


def test_reminders_and_tombstones_do_not_wait_while_a_cohort_is_recomputed(monkeypatch):
    done, kinds = [], ("results.refresh", "staff.remind", "backup.erased")
    for kind in kinds:
        noting = replace(HANDLERS[kind], run=lambda _, kind=kind: done.append(kind))
        monkeypatch.setitem(HANDLERS, kind, noting)
        enqueue(kind, 1)
    runner.run_all(Queue.BULK)
    assert done == ["staff.remind", "backup.erased", "results.refresh"]


def test_a_periodic_job_that_recovers_keeps_one_schedule(register):
    register(print, every=timedelta(hours=1))
    Job.objects.create(kind="test", queue=Queue.QUICK, failed=True)
    runner.schedule_periodic()
    runner.run_all(Queue.QUICK)
    assert not Job.objects.get(kind="test").failed


def test_a_batch_is_held_by_one_worker_and_done_once(register):
    batches = []

    def handler(subject):
        batches.append({subject, *runner.take_along([1, 2, 3])})
        assert {job.subject for job in runner.due(Queue.QUICK)} <= {4}

    register(handler)
    enqueue_many("test", [1, 2, 3, 4])
    runner.run_all(Queue.QUICK)
    assert batches == [{1, 2, 3}, {4}]
    assert not Job.objects.exists()


@pytest.mark.parametrize("fault", [RuntimeError, SystemExit], ids=["raises", "kills its worker"])
def test_a_bad_subject_fails_one_batch_and_then_only_itself(register, time_machine, fault):
    done, failures, everyone = [], [], [1, 2, 3, 4]

    def handler(subject):
        batch = {subject, *runner.take_along(everyone)}
        if 3 in batch:
            failures.append(batch)
            raise fault
        done.extend(batch)

    register(handler)
    enqueue_many("test", everyone)
    given_up = []
    for _ in range(60):  # minutes
        while runner.due(Queue.QUICK):
            with suppress(SystemExit):
                runner.run_next(Queue.QUICK)
        given_up.append(troubled("test", everyone))
        time_machine.move_to(timezone.now() + timedelta(seconds=61))
    assert done == [1, 2, 4]
    assert failures == [{1, 2, 3, 4}, *[{3}] * 8]  # ever more seldom
    assert given_up[:3] == [set(), set(), {3}]


def test_a_whole_cohort_is_enqueued_in_one_statement(register, study, django_assert_num_queries):
    done, people = [], [factories.participant(study).pk for _ in range(3)]
    Job.objects.all().delete()
    register(done.append)
    with django_assert_num_queries(1):
        enqueue_many("test", Participant.objects.filter(study=study).values_list("pk", flat=True))
    runner.run_all(Queue.QUICK)
    assert sorted(done) == people


def test_taking_a_job_costs_the_same_however_many_wait(register):
    register(lambda subject: None)
    steps = []
    for waiting in (300, 3000):
        enqueue_many("test", range(Job.objects.count() + 1, waiting))
        counted = []
        connection.connection.set_progress_handler(partial(counted.append, 1), 10)
        runner.run_next(Queue.QUICK)
        connection.connection.set_progress_handler(None, 0)
        steps.append(len(counted))
    assert steps[1] < 1.5 * steps[0]
