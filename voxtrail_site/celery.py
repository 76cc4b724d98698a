"""The Celery application."""

import os

from celery import Celery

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
