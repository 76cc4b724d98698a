"""Reads for the dashboard. The caller has taken the study or participant through the gate."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import sqrt
from typing import Any, Literal

from django.db.models import Avg, Case, Count, F, IntegerField, Q, QuerySet, Value, When
from django.db.models.functions import Cast
from django.utils import timezone

from voxtrail.interviews.models import Alert, Recording, Session
from voxtrail.interviews.services.pieces import CUT
from voxtrail.jobs.models import Job
from voxtrail.results.models import ModelVersion, Result, Summary
from voxtrail.studies.models import Cohort, Label, Note, Participant, Study, Visit
from voxtrail_analytics.longitudinal.labels import LabelsNeeded
from voxtrail_analytics.longitudinal.reliable import Assessment
from voxtrail_analytics.saliency import Saliency

Backlog = Literal["", "pending", "failed"]


@dataclass(frozen=True)
class Sitting:
    """A session that counts, with its current result."""

    result: Result
    on: date

    @property
    def id(self) -> int:
        return self.result.session_id

    @property
    def session(self) -> Session:
        return self.result.session

    @property
    def title(self) -> str:
        when = f"{self.on.day} {self.on:%b %Y}"
        return f"{self.session.visit}, {when}" if self.session.visit else when

    @property
    def conditions(self) -> tuple[str, str, str]:
        return self.result.conditions

    @property
    def estimate(self) -> dict[str, Any] | None:
        return self.result.estimate

    @cached_property
    def assessment(self) -> Assessment:
        return Assessment.model_validate(self.result.assessment)

    @cached_property
    def saliency(self) -> Saliency:
        return Saliency.model_validate(self.result.saliency)

    @cached_property
    def scores(self) -> dict[int, float | None]:
        measures = self.result.scoring.measures.items()
        return {int(name[5:]): value for name, value in measures if name.startswith("item_")}


class History:
    """One participant's record. Each part is read once, when it is first asked for."""

    def __init__(
        self, participant: Participant, *documents: Literal["changes", "saliency"]
    ) -> None:
        self.participant = participant
        self._unwanted = {"changes", "saliency"}.difference(documents)

    @cached_property
    def sittings(self) -> list[Sitting]:
        counted = Session.objects.counted().filter(participant=self.participant)
        results = (
            Result.objects.filter(current=True, session__in=counted)
            .select_related("session__visit", "scoring")
            .defer("session__state", "scoring__items", *self._unwanted)
            .order_by("session__started_at", "session_id")
        )
        return [Sitting(r, self.participant.local_date(r.session.started_at)) for r in results]

    @cached_property
    def sessions(self) -> list[Session]:
        """Newest first, with those that do not count: under way, set aside or for practice."""
        rows = self.participant.sessions.select_related("visit").defer("state")
        rows = rows.annotate(recordings=Count("answers__recordings"))
        return list(rows.order_by("-started_at", "-pk"))

    @cached_property
    def labels(self) -> list[Label]:
        return list(self.participant.labels.all())

    @cached_property
    def notes(self) -> list[Note]:
        return list(self.participant.notes.exclude(kind=Note.Kind.CONTACT))

    @cached_property
    def missed(self) -> list[Visit]:
        """Windows that closed with no session while the person was in the study."""
        until = self.participant.exited_on or self.participant.local_date(timezone.now())
        attended = {s.visit_id for s in self.sessions if not (s.practice or s.voided_at)}
        closed = self.participant.visits.filter(closes_on__lt=until)
        return [visit for visit in closed if visit.pk not in attended]

    @cached_property
    def alerts(self) -> list[Alert]:
        return list(most_pressing_first(self.participant.alerts.filter(status__in=Alert.LIVE)))

    @cached_property
    def model(self) -> ModelVersion | None:
        """The one that estimated the latest session that has an estimate."""
        used = [sitting.result.model_id for sitting in self.sittings if sitting.result.model_id]
        versions = ModelVersion.objects.defer("artifact", "card", "norms")
        return versions.filter(pk__in=used[-1:]).first()

    def find(self, session_id: object) -> Sitting | None:
        return next((s for s in self.sittings if str(s.id) == str(session_id)), None)


def backlog(participant: Participant) -> Backlog:
    """Whether work is owed that may change this person's results, or has gone wrong."""
    recordings = Recording.objects.filter(answer__session__participant=participant)
    owed = Job.objects.filter(
        Q(kind__in=["results.update", "results.refresh"], subject=participant.pk)
        | Q(kind="results.analyse", subject__in=recordings.values("pk"))
        | Q(kind=CUT, subject__in=participant.sessions.values("pk"))
    )
    failures = {gave_up or bool(error) for gave_up, error in owed.values_list("failed", "error")}
    return "pending" if False in failures else "failed" if failures else ""


def most_pressing_first(alerts: QuerySet[Alert]) -> QuerySet[Alert]:
    rank = Case(*(When(kind=kind, then=Value(n)) for n, kind in enumerate(Alert.Kind.values)))
    return alerts.order_by(rank, "-raised_at", "pk")


def cohort_lines(study: Study, search: str = "", *, by_name: bool = False) -> QuerySet[Summary]:
    lines = Summary.objects.filter(study=study)
    for word in search.split():
        match = Q(participant__code__icontains=word)
        if by_name:
            match |= Q(participant__identity__given_name__icontains=word)
            match |= Q(participant__identity__family_name__icontains=word)
        lines = lines.filter(match)
    return lines


def stable_group(study: Study, cohort: Cohort | None) -> QuerySet[Participant]:
    """Whom to freeze a reference from: a cohort, or else those whose every label is normal."""
    if cohort:
        return study.participants.filter(cohort=cohort)
    labels = Label.objects.filter(participant__study=study)
    total = F("moca_raw") + Cast("education_point", IntegerField())
    impaired = labels.alias(total=total).filter(
        Q(total__lt=study.cutoff) | ~Q(diagnosis__in=["", Label.Diagnosis.NORMAL])
    )
    labelled = study.participants.filter(pk__in=labels.values("participant"))
    return labelled.exclude(pk__in=impaired.values("participant"))


def standings(study: Study) -> dict[str, int]:
    """How many people stand where. Those with no session are under the empty string."""
    return _tally(study, "standing")


def labels_needed(study: Study) -> LabelsNeeded:
    sides = _tally(study, "below")
    return LabelsNeeded(below=sides.get(True, 0), above=sides.get(False, 0))


def _tally(study: Study, field: str) -> dict[Any, int]:
    return dict(Summary.objects.filter(study=study).values_list(field).annotate(people=Count("*")))


def group_means(study: Study) -> list[dict[str, Any]]:
    """The composite's mean and standard error, by cohort and visit. It reads the whole study."""
    rows = (
        Result.objects.filter(
            current=True,
            composite__isnull=False,
            session__participant__study=study,
            session__visit__isnull=False,
        )
        .values(group=F("session__participant__cohort__name"), visit=F("session__visit__number"))
        .annotate(
            people=Count("pk"), mean=Avg("composite"), square=Avg(F("composite") * F("composite"))
        )
        .order_by("group", "visit")
    )
    return [
        {key: row[key] for key in ("group", "visit", "people", "mean")}
        | {"error": sqrt(max(row["square"] - row["mean"] ** 2, 0) / max(row["people"] - 1, 1))}
        for row in rows
    ]
