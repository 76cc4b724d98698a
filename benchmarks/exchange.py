"""How long a large roster takes to import, and how an export grows with its study."""

import gc
import random
import time
import tracemalloc
from collections.abc import Callable
from copy import copy
from datetime import date, datetime, timedelta
from datetime import time as clock
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from benchmarks.installation import scratch_installation
from benchmarks.report import Report

if TYPE_CHECKING:
    from voxtrail.studies.models import Study

ROSTER_ROWS = 10_000
SMALL_STUDY, VISITS = 20, 7  # the large study has ten times the people
FORMATS = ("csv", "parquet", "redcap", "bids", "chat", "fhir")
ROUNDS = 2  # of which the quickest counts
TEMPLATES = 5  # simulated people whose scored sessions are copied to fill a study

_numbers = count()


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_megabytes(work: Callable[[], object]) -> float:
    """What the work allocates in Python, above what was there: the process's size would hide it."""
    gc.collect()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def new_study() -> "Study":
    from voxtrail.studies.gate import OPERATOR
    from voxtrail.studies.services.studies import create_study

    code = f"bench{next(_numbers)}"
    return create_study(by=OPERATOR, code=code, name=code, simulated=True)


def write_roster(folder: Path, rows: int) -> Path:
    chance = random.Random(0)
    lines = [
        "ID,First name,Last name,DOB,Gender,Education,Email,Enrolled,Time zone,"
        "consent_transcripts,consent_sharing"
    ]
    for n in range(rows):
        born = date(1935, 1, 1) + timedelta(chance.randrange(9000))
        enrolled = date(2023, 1, 1) + timedelta(chance.randrange(300))
        lines.append(
            f"{n:05},Given{n},Family{n},{born:%m/%d/%Y},{chance.choice('FM')},"
            f"{chance.randint(6, 20)},p{n}@example.org,{enrolled},America/Chicago,yes,yes"
        )
    (path := folder / "roster.csv").write_text("\n".join(lines), encoding="utf-8")
    return path


def import_roster(study: "Study", path: Path) -> None:
    from tests.support.exchange import bring

    outcome = bring(study, "participants", path)
    assert isinstance(outcome, dict), outcome


def followed_study(folder: Path, people: int) -> "Study":
    """A few people go through the real pipeline; the rest get copies of their stored rows."""
    from django.db import transaction

    from voxtrail.jobs.models import Job
    from voxtrail.results.models import Result
    from voxtrail_analytics.simulation import simulate_cohort

    import_roster(study := new_study(), write_roster(folder, people))
    everyone = list(study.participants.all())
    with transaction.atomic():
        for participant, person in zip(everyone, simulate_cohort(TEMPLATES, VISITS), strict=False):
            follow(participant, person)
        histories = [
            list(
                Result.objects.filter(session__participant=each).select_related(
                    "session", "scoring"
                )
            )
            for each in everyone[:TEMPLATES]
        ]
        for index, participant in enumerate(everyone[TEMPLATES:]):
            for result in histories[index % TEMPLATES]:
                session = duplicate(result.session, participant=participant, visit=None)
                scoring = duplicate(result.scoring, session=session)
                duplicate(result, session=session, scoring=scoring)
        Job.objects.all().delete()
    return study


def follow(participant: Any, person: Any) -> None:
    from voxtrail.interviews.services.uploads import Given, Upload, add_session
    from voxtrail.results.pipeline import update_participant
    from voxtrail.studies.gate import OPERATOR
    from voxtrail_analytics.battery.definition import default_battery

    battery = default_battery()
    for visit in participant.visits.all():
        when = datetime.combine(visit.due_on, clock(10), ZoneInfo(participant.timezone))
        answers = [
            Given(
                item.number,
                part.number,
                " ".join(person.speak(visit.number, item.number, part.number, visit.form, when)),
            )
            for item in battery.items
            for part in battery.parts(item.number, visit.form)
        ]
        add_session(by=OPERATOR, upload=Upload(participant, when, answers, visit.form))
    update_participant(participant.pk)


def duplicate(row: Any, **changes: Any) -> Any:
    twin = copy(row)
    twin.pk = None
    for name, value in changes.items():
        setattr(twin, name, value)
    twin.save(force_insert=True)
    return twin


def exporter(study: "Study", format: str) -> Callable[[], None]:
    """The worker's whole job, up to the .zip file in storage."""
    from voxtrail.exchange.exports import services
    from voxtrail.studies.gate import OPERATOR

    def work() -> None:
        export = services.describe_export(by=OPERATOR, study=study, format=format)
        export.save()
        services.make(export.pk)
        export.refresh_from_db()
        assert export.counts["sessions"] == study.participants.count() * VISITS
        assert not export.counts["unscored"]

    return work


def main() -> None:
    report = Report()
    with scratch_installation(), TemporaryDirectory() as scratch:
        from voxtrail.jobs.services import declare_queues

        declare_queues()
        folder = Path(scratch)
        small, large = (followed_study(folder, n) for n in (SMALL_STUDY, 10 * SMALL_STUDY))
        sessions = 10 * SMALL_STUDY * VISITS
        for name in FORMATS:
            few, many = exporter(small, name), exporter(large, name)
            few()  # which imports what the format needs
            # Ten small exports take as long as a large one, so both meet the same noise.
            rounds = [(sum(timed(few) for _ in range(10)) / 10, timed(many)) for _ in range(ROUNDS)]
            short, long = map(min, zip(*rounds, strict=True))
            report.note(f"{name}: exporting {sessions:,} sessions", long, "s")
            report.at_most(f"{name}: time for ten times the sessions", long / short, 12, "x")
            little, much = peak_megabytes(few), peak_megabytes(many)
            report.note(f"{name}: peak memory for {sessions:,} sessions", much, "MB")
            report.at_most(f"{name}: memory for ten times the sessions", much / little, 1.5, "x")

        study, roster = new_study(), write_roster(folder, ROSTER_ROWS)
        start = time.perf_counter()
        import_roster(study, roster)
        seconds = time.perf_counter() - start
        assert study.participants.count() == ROSTER_ROWS
        report.at_most(
            f"Importing a roster of {ROSTER_ROWS:,}, with visits and consent", seconds, 10, "s"
        )
        report.note("Importing it again", timed(lambda: import_roster(study, roster)), "s")
    report.finish()


if __name__ == "__main__":
    main()
