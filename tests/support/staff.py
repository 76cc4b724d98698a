"""Helpers for tests of the staff pages and their services."""

import socket
from base64 import b32decode
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.support import factories
from voxtrail.interviews.services.uploads import Given, Upload, add_session
from voxtrail.studies.gate import OPERATOR

NO_MAIL_SERVER = "django.core.mail.backends.filebased.EmailBackend"


@contextmanager
def mail_server_down(settings):
    """Mail goes to a loopback port that we hold and do not listen on."""
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = ours.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        yield


def url(name, *args):
    return reverse(f"staff:{name}", args=args)


def days_ago(days):
    return timezone.now().date() - timedelta(days=days)


def signed_in(user):
    client = Client()
    client.post(reverse("account_login"), {"login": user.email, "password": factories.PASSWORD})
    return client


def confirmed(user):
    """Signed in, and past the page that asks for the password again."""
    client = signed_in(user)
    client.post(reverse("account_reauthenticate"), {"password": factories.PASSWORD})
    return client


def authenticator_code(key):
    totp = TOTP(b32decode(key), 6, SHA1(), 30, enforce_key_length=False)
    return totp.generate(timezone.now().timestamp()).decode()


def enrolled(study, ago=0, **fields):
    """In UTC, so that their today is the test's."""
    return factories.participant(
        study, **{"enrolled_on": days_ago(ago), "timezone": "UTC"} | fields
    )


def held(participant, number=1):
    """A finished session, at the start of the visit's due date."""
    visit = participant.visits.get(number=number)
    when = datetime.combine(visit.due_on, time(), ZoneInfo(participant.timezone))
    answers = [Given(item, text="one two three") for item in range(1, 19)]
    return add_session(by=OPERATOR, upload=Upload(participant, when, answers, visit.form))
