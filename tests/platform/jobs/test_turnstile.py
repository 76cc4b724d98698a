import threading
import time

import pytest
from django.db import connection, transaction

from voxtrail.jobs.models import Job


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("write", [transaction.atomic(Job.objects.create), Job.objects.create])
def test_a_writer_gets_in_between_transactions_that_run_back_to_back(write):
    began, stop = threading.Event(), threading.Event()

    def bulk():
        while not stop.is_set():
            with transaction.atomic():
                Job.objects.create(kind="bulk")
                began.set()
                time.sleep(0.05)
        connection.close()

    Job.objects.create(kind="first")
    (thread := threading.Thread(target=bulk)).start()
    began.wait()
    overtaken = []
    try:
        for _ in range(5):
            before = Job.objects.latest("pk").pk
            overtaken.append(write(kind="turn").pk - before - 1)
            time.sleep(0.02)
    finally:
        stop.set()
        thread.join()
    assert sum(overtaken) <= 12  # about one each
