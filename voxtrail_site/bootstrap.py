"""Gets Django ready for a command that needs the database."""

import os
from typing import TYPE_CHECKING

import django
from django.core.management import call_command

from voxtrail_analytics.errors import InputError

if TYPE_CHECKING:
    from voxtrail.studies.models import Study

SETTINGS = "voxtrail_site.settings"


def open_installation(settings_module: str = SETTINGS) -> None:
    """Load the settings and bring the database up to date, creating it if need be."""
    # Set, not defaulted: a stray variable must not swap in the demo's or the tests' URL map.
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    django.setup()
    call_command("migrate", verbosity=0)
    call_command("createcachetable", verbosity=0)


def open_study(code: str) -> "Study":
    open_installation()
    from voxtrail.studies.models import Study

    if study := Study.objects.filter(code__iexact=code).first():
        return study
    known = ", ".join(Study.objects.values_list("code", flat=True)) or "none"
    raise InputError(f"There is no study with the code {code!r}. This installation has: {known}.")
