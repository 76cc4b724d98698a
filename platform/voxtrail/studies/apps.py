from importlib import import_module

from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "voxtrail.studies"

    def ready(self) -> None:
        import_module("voxtrail.studies.receivers")
