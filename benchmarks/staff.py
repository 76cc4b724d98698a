"""The coordinator's pages in simulated studies of 100, 1,000 and 10,000 participants."""

import random
import time
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any

from benchmarks.installation import scratch_installation
from benchmarks.report import Report

SIZES = (100, 1_000, 10_000)
ZONES = ("America/New_York", "America/Chicago", "Europe/London", "Australia/Sydney")
ENROLLING_FOR_DAYS = 640
ATTENDANCE = 0.9
RUNS = 5


def build(size: int) -> Any:
    """A study at the end of its second year, with its sessions, labels and audit trail."""
    from voxtrail.interviews.models import Session
    from voxtrail.studies import audit
    from voxtrail.studies.gate import OPERATOR
    from voxtrail.studies.models import Consent, Identity, Label, Participant, Visit
    from voxtrail.studies.services.schedule import plan_visits
    from voxtrail.studies.services.studies import add_cohort, create_study

    chance, today = random.Random(0), datetime.now(UTC).date()
    study = create_study(by=OPERATOR, code=f"s{size}", name=f"{size} people", simulated=True)
    cohorts = [add_cohort(by=OPERATOR, study=study, name=name) for name in "ABC"]
    people = Participant.objects.bulk_create(
        Participant(
            study=study,
            code=f"P{number:05}",
            cohort=chance.choice(cohorts),
            timezone=chance.choice(ZONES),
            enrolled_on=today - timedelta(days=chance.randrange(ENROLLING_FOR_DAYS)),
            form_start=0,
            form_step=1,
        )
        for number in range(size)
    )
    Identity.objects.bulk_create(Identity(participant=p, family_name=f"N{p.code}") for p in people)
    for consent in Consent.objects.bulk_create(
        Consent(participant=p, version="1", signed_on=p.enrolled_on, transcripts=True)
        for p in people
    ):
        consent.participant.consent = consent
    Participant.objects.bulk_update(people, ["consent"], batch_size=200)
    visits = Visit.objects.bulk_create(
        visit for p in people for visit in plan_visits(p, first_due=p.enrolled_on)
    )
    held = [visit for visit in visits if visit.due_on < today and chance.random() < ATTENDANCE]
    Session.objects.bulk_create(
        Session(
            participant=visit.participant,
            visit=visit,
            battery_id=study.battery_id,
            channel="alexa",
            status="complete",
            started_at=(at := datetime.combine(visit.due_on, datetime.min.time(), UTC)),
            finished_at=at,
        )
        for visit in held
    )
    Label.objects.bulk_create(
        Label(participant=visit.participant, assessed_on=visit.due_on, moca_raw=26)
        for visit in held[::2]
    )
    audit.record_each(None, "participant.viewed", [visit.participant for visit in visits])
    return study


def measure(study: Any) -> dict[str, tuple[float, int]]:
    """Each page's median processor time in milliseconds, and its number of queries."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    from voxtrail.accounts.models import User
    from voxtrail.studies.gate import OPERATOR
    from voxtrail.studies.roles import Role
    from voxtrail.studies.services.studies import grant_role

    user = User.objects.create_user(f"{study.code}@example.org")
    for role in (Role.MANAGER, Role.COORDINATOR):
        grant_role(by=OPERATOR, study=study, user=user, role=role)
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    people = reverse("staff:participants", args=[study.code])
    pages = {
        "worklist": reverse("staff:worklist", args=[study.code]),
        "overview": reverse("staff:study", args=[study.code]),
        "participants": people,
        "search": f"{people}?q=NP0004",
        "participant": reverse("staff:participant", args=[study.participants.last().pk]),
        "audit": reverse("staff:audit", args=[study.code]),
    }
    figures = {}
    for name, path in pages.items():
        times = []
        for _ in range(RUNS):
            started = time.process_time()
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            times.append(1000 * (time.process_time() - started))
        figures[name] = median(times), len(queries)
    return figures


def main() -> None:
    report = Report()
    with scratch_installation():
        small, middle, large = (measure(build(size)) for size in SIZES)
    for page, (milliseconds, queries) in large.items():
        for size, figures in zip(SIZES, (small, middle, large), strict=True):
            report.note(f"{page}, {size:,} participants", figures[page][0], "ms")
        report.at_most(
            f"{page}, time for ten times as many", milliseconds / middle[page][0], 10, "x"
        )
        report.at_most(f"{page}, more queries at 10,000 than at 100", queries - small[page][1], 0)
    report.finish()


if __name__ == "__main__":
    main()
