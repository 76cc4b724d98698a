"""Gets Django ready for a command that needs the database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import django
from django.core.management import call_command
from django.db import OperationalError, connection

from voxtrail_analytics.errors import InputError

if TYPE_CHECKING:
    from voxtrail.studies.models import Study

SETTINGS = "voxtrail_site.settings"


def load_settings(settings_module: str = SETTINGS) -> None:
    # Set, not defaulted: a stray variable must not swap in the demo's or the tests' URL map.
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    django.setup()


def open_installation(settings_module: str = SETTINGS) -> None:
    """Load the settings and bring the database up to date, creating it if need be."""
    load_settings(settings_module)
    _connect()
    with _one_at_a_time():
        _refuse_later_database()
        call_command("migrate", verbosity=0)
        call_command("createcachetable", verbosity=0)


def require_current_database() -> None:
    """For a process that is one of many, and so leaves migrating to `voxtrail migrate`."""
    from voxtrail.backup import schema

    _connect()
    if not schema.is_current(schema.applied()):
        raise InputError("The database is not up to date. Run `voxtrail migrate`.")
    _refuse_later_database()


def open_study(code: str) -> "Study":
    open_installation()
    from voxtrail.studies.models import Study

    if study := Study.objects.filter(code__iexact=code).first():
        return study
    known = ", ".join(Study.objects.values_list("code", flat=True)) or "none"
    raise InputError(f"There is no study with the code {code!r}. This installation has: {known}.")


def _refuse_later_database() -> None:
    from voxtrail.backup import schema

    if schema.unknown(schema.applied()):
        raise InputError("The database is from a later version of Voxtrail. Upgrade this machine.")


def _connect() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"Cannot open the database (VOXTRAIL_DATABASE_URL): {reason}") from error


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Machines that start together would otherwise all make the same tables."""
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('voxtrail migrate'))")
        yield  # a failure ends the process, and the lock with it
        cursor.execute("SELECT pg_advisory_unlock(hashtext('voxtrail migrate'))")
