"""Announces a process to the others, and keeps out one that would not share their data."""

from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.utils.crypto import salted_hmac

from voxtrail.jobs import heartbeat
from voxtrail_analytics.errors import InputError
from voxtrail_site.home import random_once


def announce(roles: Sequence[str]) -> None:
    heartbeat.start(roles, fingerprint(), _touch)


def fingerprint() -> str:
    """The same wherever the secret key and the file store are, and it gives away neither."""
    if bucket := settings.STORAGES["default"].get("OPTIONS"):
        store = f"{bucket['bucket_name']}/{bucket['location']}"
    else:
        # Two machines may have the same path and not the same folder.
        (folder := Path(settings.MEDIA_ROOT)).mkdir(mode=0o700, exist_ok=True)
        store = random_once(folder / ".store-id")
    return salted_hmac("voxtrail.presence", store, algorithm="sha256").hexdigest()[:16]


def refuse_other_settings() -> None:
    if other := heartbeat.alive().exclude(fingerprint=fingerprint()).first():
        raise InputError(
            f"{other.process} is running with another secret key or file store. Give every machine "
            "the same VOXTRAIL_SECRET_KEY, and the same VOXTRAIL_STORAGE_URL or a shared folder. "
            "To change either, stop all processes first."
        )


def _touch() -> None:
    if settings.HEARTBEAT_PATH:
        Path(settings.HEARTBEAT_PATH).touch()
