"""Fills an installation's database and reads it back. `Site.ask` calls these."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from celery import current_app
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchmarks.rig.traffic import Member
from tests.support import factories
from tests.support.api import token_for
from voxtrail.accounts.models import User
from voxtrail.interviews.models import Alert, Recording, Session, Turn
from voxtrail.interviews.services import staged
from voxtrail.interviews.services.linking import issue_link_code
from voxtrail.interviews.services.recordings import stage
from voxtrail.interviews.services.uploads import Given, Upload, add_session
from voxtrail.jobs.models import Job
from voxtrail.jobs.registry import HANDLERS
from voxtrail.jobs.services import enqueue_many
from voxtrail.results.models import Analysis, Result, SessionFeatures
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Participant, Study
from voxtrail.studies.roles import Role
from voxtrail.studies.services.studies import change_battery, grant_role
from voxtrail_analytics.battery.definition import battery_text


def new_study() -> tuple[int, str]:
    """Its id, and a token for the API."""
    study = factories.study(code="rig", simulated=True)
    # An outage would otherwise run down a timed item's clock, and the script would lose its place.
    patient = re.sub(r"time_limit = \d+", "time_limit = 300", battery_text())
    change_battery(by=OPERATOR, study=study, source=patient)
    member = User.objects.create_user("rig@example.org")
    grant_role(by=OPERATOR, study=study, user=member, role=Role.COORDINATOR)
    return study.pk, token_for(member, study)


@transaction.atomic
def enrol(study_id: int, count: int) -> list[Member]:
    study, members = Study.objects.get(pk=study_id), []
    for _ in range(count):
        person = factories.participant(study)
        code = issue_link_code(by=OPERATOR, participant=person).code
        members.append(Member(person.pk, person.visits.first().form, code))
    # They stand for people who were enrolled long ago.
    Job.objects.filter(kind="results.update", subject__in=[each.pk for each in members]).delete()
    return members


def add_backlog(people: Sequence[Member], files: dict[int, bytes]) -> None:
    """A session for each, of which the workers learn at one moment."""
    with staged.staging():
        sounds = [[Given(item, sound=stage(data)) for item, data in files.items()] for _ in people]
        with transaction.atomic():
            for member, answers in zip(people, sounds, strict=True):
                person = Participant.objects.get(pk=member.pk)
                when = datetime(2024, 1, 1, tzinfo=UTC)
                add_session(by=OPERATOR, upload=Upload(person, when, answers, member.form))


def _jobs(queues: Sequence[str]) -> QuerySet[Job]:
    periodic = [kind for kind, handler in HANDLERS.items() if handler.every]
    jobs = Job.objects.exclude(kind__in=periodic)
    return jobs.filter(queue__in=queues) if queues else jobs


def owed(queues: Sequence[str] = ()) -> list[tuple[str, int, int]]:
    """Each job's kind, subject and tries."""
    return list(_jobs(queues).values_list("kind", "subject", "attempts"))


def due(queue: str) -> bool:
    return _jobs([queue]).filter(due_at__lte=timezone.now()).exists()


def held(queue: str) -> set[tuple[int, int]]:
    """The id and the try of each job that is on a lease."""
    jobs = _jobs([queue]).filter(attempts__gt=0, due_at__gt=timezone.now(), error="")
    return set(jobs.values_list("pk", "attempts"))


def owe_again(*kinds: str) -> int:
    """Jobs for the latest work that has been done, each with a second message."""
    people = Result.objects.order_by("-pk").values_list("session__participant", flat=True)
    recordings = Analysis.objects.order_by("-pk").values_list("pk", flat=True)
    count = 0
    for kind in kinds:
        subjects, queue = recordings if kind == "results.analyse" else people, HANDLERS[kind].queue
        enqueue_many(kind, latest := list(subjects[:10]))
        current_app.send_task("voxtrail.work", [queue.value], queue=queue.value)
        count += len(latest)
    return count


def turns() -> dict[int, list[str]]:
    """Each participant's request ids, in the order in which they were stored."""
    found = defaultdict(list)
    spoken = Turn.objects.filter(session__channel="alexa")
    for person, request in spoken.values_list("session__participant", "request_id"):
        found[person].append(request)
    return dict(found)


def scored() -> set[int]:
    """Those whose interview is complete and has its result."""
    done = Session.objects.filter(channel="alexa", status="complete", results__current=True)
    return set(done.values_list("participant", flat=True))


def unscored() -> int:
    return Session.objects.counted().exclude(results__current=True).count()


def recordings() -> list[tuple[int, int, str]]:
    """Each one's participant and item, and the digest of what is really in the store."""
    found = []
    for each in Recording.objects.select_related("answer__session"):
        with each.file.open("rb") as file:
            digest = sha256(file.read()).hexdigest()
        found.append((each.answer.session.participant_id, each.answer.item, digest))
    return found


def stray_files() -> int:
    """Files that have no row, and that the hourly sweep would never find."""
    staged.sweep(at=timezone.now() + 2 * staged.ABANDONED_AFTER)
    return len(default_storage.listdir("recordings")[1]) - Recording.objects.count()


def untranscribed() -> int:
    return Recording.objects.filter(analysis=None).count()


def analysed_seconds() -> float:
    return sum(Analysis.objects.values_list("recording__seconds", flat=True))


def outcome() -> dict[tuple[Any, ...], Any]:
    """All that staff are told, by what it is and whose, without row ids and times of day."""
    found: dict[tuple[Any, ...], Any] = {}
    place = ("recording__answer__session__participant", "recording__answer__item")
    for person, item, *heard in Analysis.objects.values_list(*place, "text", "problems"):
        found["transcript", person, item] = heard
    for result in Result.objects.filter(current=True).select_related("session", "scoring"):
        session, scoring = result.session, result.scoring
        found["result", session.participant_id, session.channel] = {
            "items": scoring.items,
            "measures": scoring.measures | {"recall_delay_minutes": None},
            "composite": result.composite,
            "standing": result.assessment["standing"],
            "change": result.assessment["change"],
            "featured": SessionFeatures.objects.filter(session=session).exists(),
        }
    for alert in Alert.objects.exclude(status=Alert.Status.LAPSED).order_by("message", "item"):
        found.setdefault(("alert list", alert.participant_id), []).append(
            (alert.kind, alert.message)
        )
    return found


def connections() -> int:
    """Voxtrail's own to PostgreSQL, without this one."""
    return _number(
        "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"
    )


def database_bytes() -> int:
    """With its indexes, and without the dead rows that PostgreSQL would write over."""
    connection.cursor().execute("VACUUM FULL")
    return _number("SELECT pg_database_size(current_database())")


def _number(sql: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()[0]
