"""What it costs to update one participant, in a small study and in one a hundred times its size."""

import statistics
import time
from collections.abc import Sequence
from typing import Any

from benchmarks.installation import scratch_installation
from benchmarks.report import Report

SIZES = (35, 3_500)
ROUNDS = 30


def update_cost(report: Report) -> None:
    with scratch_installation():
        from voxtrail_site.demo.study import demo_study

        study = demo_study()
        timings, queries = [], []
        for size in SIZES:
            grow(study, size)
            seconds, count = _measure(study)
            report.note(f"update one participant of {size}", 1000 * seconds, "ms")
            timings.append(seconds)
            queries.append(count)
    report.at_most("update time, 3,500 against 35 participants", timings[1] / timings[0], 1.2, "x")
    report.at_most("extra queries at 3,500 participants", queries[1] - queries[0], 0)


def grow(study: Any, size: int) -> None:
    """Copy the study's people, with every row that an update reads, until there are enough."""
    from django.db import transaction

    from voxtrail.interviews.models import Alert, Answer, Session, Turn
    from voxtrail.results.models import Result, Scoring
    from voxtrail.studies.models import Identity, Participant

    people = list(study.participants.all())
    sessions = list(Session.objects.all())
    scorings = list(Scoring.objects.filter(current=True))
    results = list(Result.objects.filter(current=True))
    identities, alerts = list(Identity.objects.all()), list(Alert.objects.all())
    below_sessions = list(Turn.objects.all()), list(Answer.objects.all())
    with transaction.atomic():
        for copy in range(1, size // len(people)):
            names = {p.pk: f"{copy}-{p.pk}" for p in people}
            person = _copy(people, {}, code=names, export_id=names)
            session = _copy(sessions, {"participant_id": person, "visit_id": {}})
            scoring = _copy(scorings, {"session_id": session})
            _copy(results, {"session_id": session, "scoring_id": scoring})
            _copy(identities, {"participant_id": person})
            _copy(alerts, {"participant_id": person, "session_id": session})
            for rows in below_sessions:
                _copy(rows, {"session_id": session})
    assert Participant.objects.count() == size


def _copy(
    rows: Sequence[Any], links: dict[str, dict[int, int]], **own: dict[int, str]
) -> dict[int, int]:
    """The copies' ids by the originals'. `links` maps each foreign key to its copy."""
    if not rows:
        return {}
    model = type(rows[0])
    fields = [field.attname for field in model._meta.concrete_fields if field.name != "id"]
    copies = model.objects.bulk_create(
        model(
            **{name: getattr(row, name) for name in fields}
            | {name: ids.get(getattr(row, name)) for name, ids in links.items()}
            | {name: values[row.pk] for name, values in own.items()}
        )
        for row in rows
    )
    return {row.pk: copy.pk for row, copy in zip(rows, copies, strict=True)}


def _measure(study: Any) -> tuple[float, int]:
    """The latest session is scored and estimated afresh, as when it has just arrived."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from voxtrail.results.pipeline import update_participant

    timings, queries = [], 0
    for participant in study.participants.order_by("pk")[:ROUNDS]:
        participant.sessions.latest("started_at").scorings.all().delete()
        with CaptureQueriesContext(connection) as captured:
            start = time.perf_counter()
            update_participant(participant.pk)
            timings.append(time.perf_counter() - start)
        queries += len(captured)
    return statistics.median(timings), queries
