"""Settings with which a production process refuses to start."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.settings import SpeechSettings
from voxtrail_site.environment import PREFIX, READ, variable


def refuse_unsafe_settings() -> None:
    SpeechSettings.from_environment()
    if found := [*misspelt(), *unsafe()]:
        raise InputError("\n  ".join(["These settings are not safe for production:", *found]))


def misspelt() -> Iterator[str]:
    """A variable that nothing reads leaves a default in force, such as a local folder."""
    speech = (f"SPEECH_{name.upper()}" for name in SpeechSettings.model_fields)
    known = {PREFIX + name for name in ("HOME", *speech, *READ, *(f"{n}_FILE" for n in READ))}
    for name in sorted(set(os.environ) - known):
        if name.startswith(PREFIX) and (meant := get_close_matches(name, known, 1, cutoff=0.85)):
            yield f"{name} is not a setting. Did you mean {meant[0]}?"


def unsafe() -> Iterator[str]:
    site = urlsplit(settings.SITE_URL)
    if site.scheme != "https" or not site.hostname or site.path:
        yield "Set VOXTRAIL_URL to the public https:// address, with no path."

    key = variable("SECRET_KEY")
    if len(key) < 50 or len(set(key)) < 10:
        yield "Set VOXTRAIL_SECRET_KEY to 50 or more random characters, the same on every machine."

    database = settings.DATABASES["default"]
    encrypted = database.get("OPTIONS", {}).get("sslmode", "").startswith(("require", "verify"))
    if not database["ENGINE"].endswith("postgresql"):
        yield "Set VOXTRAIL_DATABASE_URL to a postgresql:// address."
    elif not encrypted and not _nearby(database["HOST"]):
        yield "Add ?sslmode=verify-full to VOXTRAIL_DATABASE_URL: its server is on another machine."

    if 0 < len(settings.METRICS_TOKEN) < 32:
        yield "Set VOXTRAIL_METRICS_TOKEN to 32 or more random characters."

    if not settings.CELERY_BROKER_URL.startswith("redis"):
        yield "Set VOXTRAIL_BROKER_URL to a redis:// or rediss:// address."

    if not settings.EMAIL_BACKEND.endswith("smtp.EmailBackend"):
        yield "Set VOXTRAIL_EMAIL_URL to a mail server, or nobody hears of a call for help."
    elif not (settings.EMAIL_USE_TLS or settings.EMAIL_USE_SSL or _nearby(settings.EMAIL_HOST)):
        yield "Use smtp+tls:// in VOXTRAIL_EMAIL_URL: its server is on another machine."

    store = urlsplit(variable("STORAGE_URL"))
    if store.scheme == "http" and not _nearby(store.hostname or ""):
        yield "Use https:// in VOXTRAIL_STORAGE_URL: its server is on another machine."


def _nearby(host: str) -> bool:
    """Loopback, a Unix socket, or a name with no dot, as a neighbouring container has."""
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.startswith("/") or "." not in host
