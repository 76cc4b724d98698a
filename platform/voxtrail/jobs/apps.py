from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

from voxtrail.jobs import turnstile


class JobsConfig(AppConfig):
    name = "voxtrail.jobs"

    def ready(self) -> None:
        connection_created.connect(turnstile.install)
        autodiscover_modules("handlers")
