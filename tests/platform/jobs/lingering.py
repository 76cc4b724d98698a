"""A task for a worker to be caught in the middle of."""

from pathlib import Path

from celery import shared_task

from tests.support.servers import wait_for


@shared_task(name="linger")
def linger(folder):
    Path(folder, "begun").touch()
    wait_for(Path(folder, "released").exists, "the release")
