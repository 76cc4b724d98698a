"""A study as plain JSON: a header, and a record for each participant. A freeze stores just these.

In a record, all that can identify someone lies under a key called `private`.
"""

from collections.abc import Callable, Iterator
from datetime import date
from importlib.metadata import version
from math import isfinite
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef

from voxtrail.exchange.reading.fields import CONSENT_CHOICES
from voxtrail.interviews.models import Recording, Session
from voxtrail.jobs.models import Job
from voxtrail.results.history import battery_name
from voxtrail.results.labels import labels_by_session
from voxtrail.results.models import Result, Scoring
from voxtrail.results.pipeline import update_participant
from voxtrail.studies.models import BatteryVersion, Label, Participant, Study, Variable
from voxtrail.studies.models.participant import DAYS_A_YEAR

FORMAT = 1
AGE_CAP = 90  # stands for 90 or older
BATCH = 10  # participants in memory at once
# What the interview notes in fixed words, never in the participant's own.
CONDITIONS = ("hearing_check", "hearing_aids", "unwell", "helper_present", "screen")

Json = dict[str, Any]
Ages = Callable[[date], int | None]


def header_of(study: Study) -> Json:
    # Free text can hold anything, so those variables never leave.
    variables = study.variables.exclude(kind=Variable.Kind.TEXT)
    return {
        "format": FORMAT,
        "study": study.name,
        "code": study.code,
        "simulated": study.simulated,
        "voxtrail": version("voxtrail"),
        "cutoff": study.cutoff,
        "label_window_days": study.label_window_days,
        "items": [
            {"number": item.number, "title": item.title, "maximum": item.maximum}
            for item in BatteryVersion.load(study.battery_id).items
        ],
        "variables": list(variables.values("name", "label", "kind", "choices")),
    }


def records_of(study: Study) -> Iterator[tuple[int, Json]]:
    """With each participant's id. In order of export id, which hides the order of enrolment."""
    _catch_up(study)
    variables = list(study.variables.exclude(kind=Variable.Kind.TEXT))
    # Sorted once. Asking for each next batch in order would sort the whole study each time.
    ids = list(study.participants.order_by("export_id").values_list("pk", flat=True))
    people = Participant.objects.select_related("identity", "consent", "cohort", "study")
    for start in range(0, len(ids), BATCH):
        batch = people.filter(pk__in=ids[start : start + BATCH]).order_by("export_id")
        yield from _records(list(batch.prefetch_related("labels")), variables)


def _records(people: list[Participant], variables: list[Variable]) -> Iterator[tuple[int, Json]]:
    sessions = _sessions(people)
    for person in people:
        own = [held for held in sessions if held.session.participant_id == person.pk]
        yield person.pk, _record(person, own, variables)


def _catch_up(study: Study) -> None:
    """Scores that are still owed would be exported, or frozen, as missing."""
    owed = Job.objects.filter(kind__in=["results.update", "results.refresh"], failed=False)
    behind = study.participants.filter(
        Exists(owed.filter(subject=OuterRef("pk"))),
        Exists(Session.objects.filter(participant=OuterRef("pk"))),
    )
    for pk in list(behind.values_list("pk", flat=True)):
        update_participant(pk)


class _Held(NamedTuple):
    session: Session
    scoring: Scoring | None
    result: Result | None
    recordings: list[Json]


def _sessions(people: list[Participant]) -> list[_Held]:
    counted = Session.objects.counted().filter(participant__in=people)
    sessions = list(counted.select_related("visit").defer("state").order_by("started_at", "pk"))
    current = {"current": True, "session__in": sessions}
    scorings = {each.session_id: each for each in Scoring.objects.filter(**current)}
    needed = Result.objects.select_related("model", "reference").only(
        *("session", "composite", "probability", "assessment", "code_version"),
        *("model__number", "reference__number"),
    )
    results = {each.session_id: each for each in needed.filter(**current)}
    recordings = _recordings(sessions)
    return [
        _Held(s, scorings.get(s.pk), results.get(s.pk), recordings.get(s.pk, [])) for s in sessions
    ]


def _record(person: Participant, history: list[_Held], variables: list[Variable]) -> Json:
    sessions = [held.session for held in history]
    baseline = person.local_date(sessions[0].started_at) if sessions else person.enrolled_on
    matched = labels_by_session(person, sessions, person.study.label_window_days)
    age = _ages(person, baseline, sessions)
    return {
        "id": person.export_id,
        "consent": {choice: person.allows(choice) for choice in CONSENT_CHOICES},
        "person": {
            "age_at_baseline": age(baseline),
            "sex": person.sex or None,
            "education_years": person.education_years,
            "hearing": None if person.hearing == Participant.Hearing.UNKNOWN else person.hearing,
            "cohort": person.cohort.name if person.cohort else None,
            "exit_reason": person.exit_reason or None,
            "exit_day": (person.exited_on - baseline).days if person.exited_on else None,
            "may_train": person.allows("training"),
            **{f"var_{v.name}": _variable(v, person.variables.get(v.name)) for v in variables},
        },
        "labels": [
            {
                "label": _label(label, baseline) | {"label": number},
                "private": {"date": label.assessed_on.isoformat()},
            }
            for number, label in enumerate(person.labels.all(), 1)
        ],
        "sessions": [
            _session(person, held, number, baseline, matched.get(held.session.pk), age)
            for number, held in enumerate(history, 1)
        ],
        "private": {"code": person.code, "baseline": baseline.isoformat()},
    }


def _variable(variable: Variable, value: Any) -> Any:
    """Nothing that was typed while the variable was of another kind."""
    if variable.kind == Variable.Kind.NUMBER:
        return value if isinstance(value, int | float) else None
    return value if value in variable.choices else None


def _ages(person: Participant, baseline: date, sessions: list[Session]) -> Ages:
    """None for someone who reaches the cap later: any age, plus the days, would give theirs."""
    if (born := person.identity.birth_date) is None:
        return lambda _: None

    def age(day: date) -> int:
        return min(day.year - born.year - ((day.month, day.day) < (born.month, born.day)), AGE_CAP)

    last = max(
        person.exited_on or baseline,
        baseline,
        *(person.local_date(session.started_at) for session in sessions),
        *(label.assessed_on for label in person.labels.all()),
    )
    return (lambda _: None) if age(baseline) < AGE_CAP == age(last) else age


def _label(label: Label, baseline: date) -> Json:
    return {
        "day": (label.assessed_on - baseline).days,
        "moca_raw": label.moca_raw,
        "education_point": None if label.moca_raw is None else label.education_point,
        "moca_total": label.moca_total,
        "moca_version": label.moca_version or None,
        "diagnosis": label.diagnosis or None,
    }


def _session(
    person: Participant, held: _Held, number: int, baseline: date, label: Label | None, age: Ages
) -> Json:
    session, scoring, result, recordings = held
    held_on = person.local_date(session.started_at)
    day = (held_on - baseline).days
    items = sorted((int(item), score) for item, score in scoring.items.items()) if scoring else []
    domains = result.assessment["domains"] if result else {}
    return {
        "session": {
            "session": number,
            "visit": session.visit.number if session.visit else None,
            "day": day,
            "years": round(day / DAYS_A_YEAR, 4),
            "age": age(held_on),
            "channel": session.channel,
            "form": session.form or None,
            "finished": session.status == Session.Status.COMPLETE,
            **{name: session.conditions.get(name) for name in CONDITIONS},
            "moca_total": label and label.moca_total,
            "diagnosis": (label and label.diagnosis) or None,
            "battery": battery_name(session.battery_id),
            "scorer": scoring and scoring.scorer_version,
            "recogniser": (scoring and scoring.recogniser) or None,
        }
        | (_result(result) if result else {}),
        "measures": _numbers(
            (scoring.measures if scoring else {}) | {f"z_{key}": z for key, z in domains.items()}
        ),
        "answers": [
            {
                "item": item,
                "score": score["value"],
                "maximum": score["maximum"],
                "status": score["status"],
                "flags": " ".join(score["flags"]) or None,
                "corrected": score["corrected"],
            }
            for item, score in items
        ],
        "recordings": recordings,
        "private": {
            "pk": session.pk,
            "date": held_on.isoformat(),
            "started_at": session.started_at.isoformat(timespec="seconds"),
            "transcripts": [[item, score["text"]] for item, score in items if score["text"]],
        },
    }


def _result(result: Result) -> Json:
    change = result.assessment["change"]["composite"]
    return {
        "composite": result.composite,
        "change_z": change["z"],
        "change_outcome": change["outcome"],
        "probability": result.probability,
        "model": result.model and result.model.number,
        "reference": result.reference and result.reference.number,
        "code_version": result.code_version,
    }


def _recordings(sessions: list[Session]) -> dict[int, list[Json]]:
    rows = Recording.objects.filter(answer__session__in=sessions).order_by(
        "answer__item", "part", "pk"
    )
    found: dict[int, list[Json]] = {}
    for session, pk, item, part, measures, versions in rows.values_list(
        "answer__session", "pk", "answer__item", "part", "analysis__measures", "analysis__versions"
    ):
        found.setdefault(session, []).append(
            {
                "item": item,
                "part": part,
                "features": {
                    name: _numbers(values) for name, values in sorted((measures or {}).items())
                },
                "versions": dict(sorted((versions or {}).items())),
                "private": {"pk": pk},
            }
        )
    return found


def _numbers(values: Json) -> dict[str, float | None]:
    return {
        name: float(value) if isinstance(value, int | float) and isfinite(value) else None
        for name, value in sorted(values.items())
    }
