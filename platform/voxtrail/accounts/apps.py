from importlib import import_module

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "voxtrail.accounts"

    def ready(self) -> None:
        import_module("voxtrail.accounts.middleware")  # It listens for sign-ins.
