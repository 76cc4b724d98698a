import sqlite3
import threading
from contextlib import closing

import pytest
from django.db import connection

from voxtrail.exchange import erasure
from voxtrail.jobs.models import Job


@pytest.mark.django_db(transaction=True)
def test_emptying_the_log_keeps_no_writer_waiting_for_a_long_reader(monkeypatch):
    monkeypatch.setattr(erasure, "LOG_TRIES", 3)
    name, outcome = connection.settings_dict["NAME"], []

    def finish():
        try:
            erasure.finish(0)
        except TimeoutError as error:
            outcome.append(error)
        connection.close()

    with closing(sqlite3.connect(name)) as reader, closing(sqlite3.connect(name, 5)) as writer:
        reader.execute("BEGIN").execute("SELECT * FROM jobs_job").fetchall()
        Job.objects.create(kind="after the reader began")
        (thread := threading.Thread(target=finish)).start()
        while thread.is_alive():
            writer.execute("BEGIN IMMEDIATE").execute("COMMIT")  # raises if it is kept out
            thread.join(0.05)
    assert outcome  # so its job is tried again
    erasure.finish(0)
