"""Checks of this machine's settings, and of what they point to."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress

import requests
from botocore.exceptions import ClientError
from celery import current_app
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.core.mail import get_connection
from kombu.exceptions import OperationalError

from voxtrail.accounts import mail
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.hub import fetch_models
from voxtrail_analytics.speech.settings import SpeechSettings
from voxtrail_analytics.speech.voice import fetch_voice
from voxtrail_site import production
from voxtrail_site.bucket import Bucket
from voxtrail_site.doctor.finding import Finding, fail, ok, warn

GIGABYTE = 10**9


def configuration() -> Iterator[Finding]:
    embedded = settings.DATABASES["default"]["ENGINE"].endswith("sqlite3")
    faults = [*production.misspelt(), *(() if embedded else production.unsafe())]
    yield from map(fail, faults)
    if not faults:
        yield ok("Embedded, for `voxtrail serve`." if embedded else "Safe for production.")
    if not settings.ALEXA_SKILL_ID:
        yield warn("Alexa's requests are refused. To take them, set VOXTRAIL_ALEXA_SKILL_ID.")


def broker() -> Iterator[Finding]:
    try:
        with current_app.connection_for_write(connect_timeout=5) as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError as error:
        yield fail(
            f"Interviews and urgent mail go on, but other jobs start late: {_cause(error)}. "
            "Start Redis, or correct VOXTRAIL_BROKER_URL."
        )
    else:
        yield ok("It answers.")


def file_store() -> Iterator[Finding]:
    store, content = storages["default"], secrets.token_bytes(16)
    try:
        name = store.save(f".doctor-{content.hex()}", ContentFile(content))
        with store.open(name) as file:
            file.read()
        store.listdir("")
        store.delete(name)
    except OSError as error:
        yield fail(
            f"No recording can be kept: {_cause(error)}. Check VOXTRAIL_STORAGE_URL and that its "
            "key may list, put, get and delete; or else the owner of the home's files folder."
        )
        return
    yield ok("A file was written, read and deleted.")
    if isinstance(store, Bucket):
        with suppress(ClientError):  # the key need not have the right to ask
            if store.bucket.Versioning().status == "Enabled":
                yield warn(
                    "The bucket keeps old versions, so an erased recording stays in it. Turn "
                    "versioning off, or let a lifecycle rule expire noncurrent versions."
                )


def disk() -> Iterator[Finding]:
    free = shutil.disk_usage(settings.HOME).free
    text = f"{free / GIGABYTE:.1f} GB free in {settings.HOME}."
    if free > 5 * GIGABYTE:
        yield ok(text)
    else:
        yield (warn if free > GIGABYTE else fail)(f"{text} Make room: an upload may take 2 GB.")


def mail_server() -> Iterator[Finding]:
    if not mail.is_delivered():
        yield warn("Nobody hears of a call for help. Set VOXTRAIL_EMAIL_URL.")
        return
    try:
        with get_connection():
            pass
    except OSError as error:
        yield fail(f"No mail can go: {_cause(error)}. Check VOXTRAIL_EMAIL_URL.")
    else:
        yield ok("The server lets us in. To try delivery, send a test from Administration.")


def models() -> Iterator[Finding]:
    wanted = SpeechSettings.from_environment()
    try:
        fetch_models(wanted)
        fetch_voice()
    except InputError:
        yield warn("Not all are here. If this machine has a worker, run `voxtrail fetch-models`.")
    else:
        yield ok("The speech models and the voice are on this machine.")


def public_address() -> Iterator[Finding]:
    try:
        requests.get(f"{settings.SITE_URL}/healthz", timeout=10).raise_for_status()
    except requests.exceptions.SSLError:
        yield fail(
            f"The certificate of {settings.SITE_URL} is not trusted. Give the proxy a current one "
            "for this name from a public authority, with its whole chain."
        )
    except requests.RequestException as error:
        yield fail(
            f"{settings.SITE_URL} does not answer from here ({type(error).__name__}). Check "
            "VOXTRAIL_URL, its DNS record, and that the proxy and the web server are running."
        )
    else:
        yield ok(f"{settings.SITE_URL} answers.")


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".")
