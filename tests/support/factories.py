"""Rows for tests, made through the product's own services."""

from itertools import count

from django.utils import timezone

from voxtrail.accounts.models import User
from voxtrail.jobs.models import Queue
from voxtrail.jobs.runner import run_all
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.roles import Role
from voxtrail.studies.services.participants import enrol, record_consent
from voxtrail.studies.services.studies import create_study, grant_role

PASSWORD = "correct horse battery"
EVERYTHING = {"transcripts": True, "audio": True, "training": True, "sharing": True}

_numbers = count(1)


def study(**fields):
    number = next(_numbers)
    return create_study(by=OPERATOR, **{"code": f"s{number}", "name": f"Study {number}", **fields})


def member(study, *roles: Role):
    user = User.objects.create_user(f"staff{next(_numbers)}@example.org", PASSWORD)
    for role in roles:
        grant_role(by=OPERATOR, study=study, user=user, role=role)
    return user


def participant(study, consent=EVERYTHING, **fields):
    defaults = {
        "code": f"P{next(_numbers):03}",
        "enrolled_on": timezone.now().date(),
        "timezone": "America/New_York",
    }
    person = enrol(by=OPERATOR, study=study, **defaults | fields)
    if consent is not None:
        record_consent(
            by=OPERATOR, participant=person, version="1", signed_on=person.enrolled_on, **consent
        )
    return person


def run_jobs(*queues):
    """Do what is owed, in this process. Speech jobs load models, so they run only when named."""
    run_all(*(queues or [Queue.QUICK, Queue.BULK]))
