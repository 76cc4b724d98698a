"""The Celery application."""

import logging
import os
from typing import Any

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voxtrail_site.settings")

app = Celery("voxtrail", include=["voxtrail.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
app.conf.beat_schedule = {
    "sweep": {
        "task": "voxtrail.sweep",
        "schedule": 10,
        "options": {"queue": "quick", "expires": 10},
    }
}


@signals.setup_logging.connect
def keep_our_logging(**_: Any) -> None:
    """Celery sets up no logging of its own if anything listens for this."""
    logging.captureWarnings(True)


@signals.worker_init.connect
def worker_starting(**_: Any) -> None:
    """Not when it is ready, which it never is while the broker is down."""
    from voxtrail.jobs import lookout

    lookout.start(list(app.amqp.queues.consume_from))


@signals.worker_ready.connect
def worker_started(**_: Any) -> None:
    from voxtrail.exchange import scratch
    from voxtrail_site.presence import announce

    announce(list(app.amqp.queues.consume_from))
    scratch.clear_abandoned()


@signals.beat_init.connect
def scheduler_started(**_: Any) -> None:
    from voxtrail_site.presence import announce

    announce(["scheduler"])
