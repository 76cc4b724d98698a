"""Storing a file before the row that refers to it, so that no failure leaves it without one.

A file with no row is beyond the reach of erasure. Each new file therefore has a marker in storage
until its fate is known, and only marked files are ever swept. To delete whatever has no row would
destroy every recording on the day that someone pairs this storage with the wrong database.
"""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any

from django.apps import apps
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import FileField

from voxtrail.errors import StoreUnavailable

logger = logging.getLogger(__name__)

MARKERS = "staged"
# Far longer than the largest import takes, so that no sweep meets a process that is still at work.
ABANDONED_AFTER = timedelta(days=1)
BATCH = 500

_staged: ContextVar[list[str]] = ContextVar("staged")


@contextmanager
def staging() -> Iterator[None]:
    """Removes the files stored inside it that end up with no row.

    Storage knows nothing of transactions, so put this outside the outermost one:
    `with staging(), transaction.atomic():`. Inner uses leave the work to the outer one.
    """
    if _staged.get(None) is not None:
        yield
        return
    names: list[str] = []
    token = _staged.set(names)
    try:
        yield
    finally:
        _staged.reset(token)
        with suppress(OSError):  # the markers stay, and the sweep settles them
            _settle(names, rolled_back=transaction.get_connection().needs_rollback)


def store(folder: str, content: "File[Any]", suffix: str = "") -> str:
    """Inside `staging`. The name is random, since a file's own may be a person's."""
    name = f"{folder}/{secrets.token_hex(16)}{suffix}"
    _staged.get().append(name)
    try:
        default_storage.save(_marker(name), ContentFile(b""))
        return default_storage.save(name, content)
    except OSError as error:
        logger.error("The file store refused a file: %s", error.strerror or type(error).__name__)
        raise StoreUnavailable from error


def sweep(*, at: datetime) -> None:
    """Settles the files of processes that were killed."""
    abandoned = []
    for marker in listed(MARKERS):
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(marker) < at - ABANDONED_AFTER:
                abandoned.append(marker.removeprefix(f"{MARKERS}/").replace("-", "/"))
    _settle(abandoned)


def listed(folder: str) -> list[str]:
    """The full names of the files in a folder of the storage, which need not exist."""
    with suppress(FileNotFoundError):
        return [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    return []


def referred_to(names: list[str]) -> set[str]:
    """Those of a batch of stored files that have a row, in whichever app."""
    return {
        name
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, FileField)
        for name in model._base_manager.filter(**{f"{field.name}__in": names}).values_list(
            field.name, flat=True
        )
    }


def _settle(names: list[str], *, rolled_back: bool = False) -> None:
    for start in range(0, len(names), BATCH):
        batch = names[start : start + BATCH]
        kept = set() if rolled_back else referred_to(batch)
        for name in batch:
            if name not in kept:
                default_storage.delete(name)
            default_storage.delete(_marker(name))


def _marker(name: str) -> str:
    return f"{MARKERS}/{name.replace('/', '-')}"
