"""Helpers for tests of the staff pages and their services."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.support import factories
from voxtrail.interviews.services.uploads import Given, Upload, add_session
from voxtrail.studies.gate import OPERATOR

NO_MAIL_SERVER = "django.core.mail.backends.filebased.EmailBackend"


def url(name, *args):
    return reverse(f"staff:{name}", args=args)


def days_ago(days):
    return timezone.now().date() - timedelta(days=days)


def signed_in(user):
    """Through the sign-in page, so that the pages which ask again accept it."""
    client = Client()
    client.post(reverse("account_login"), {"login": user.email, "password": factories.PASSWORD})
    return client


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
