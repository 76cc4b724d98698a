"""Gets Django ready for a command that needs the database."""

import os

import django
from django.core.management import call_command

SETTINGS = "voxtrail_site.settings"


def open_installation(settings_module: str = SETTINGS) -> None:
    """Load the settings and bring the database up to date, creating it if need be."""
    # Set, not defaulted: a stray variable must not swap in the demo's or the tests' URL map.
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    django.setup()
    call_command("migrate", verbosity=0)
    call_command("createcachetable")
