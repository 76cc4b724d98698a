"""What a coordinator has to do today. Every list is one query, however large the study."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import (
    Case,
    DateField,
    Exists,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Value,
    When,
)
from django.utils import timezone

from voxtrail.interviews.models import Alert, DeviceLink, PersonalLink, Session
from voxtrail.staff.services.notices import MAILED
from voxtrail.studies.models import Channel, Label, Participant, Study, Visit

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Worklist:
    key: str
    title: str
    advice: str
    rows: QuerySet[Any]

    @property
    def kind(self) -> str:
        return str(self.rows.model._meta.model_name)

    @property
    def heading(self) -> str:
        return "Enrolled" if self.rows.model is Participant else self.kind.title()

    def in_cohort(self, cohort_id: int) -> "Worklist":
        path = "cohort" if self.rows.model is Participant else "participant__cohort"
        return Worklist(self.key, self.title, self.advice, self.rows.filter(**{path: cohort_id}))


def local_today(study: Study) -> Case:
    """The date where a row's participant lives. At any moment there are at most three."""
    zones = defaultdict(list)
    for zone in study.participants.values_list("timezone", flat=True).distinct():
        zones[Participant(timezone=zone).today()].append(zone)
    return Case(
        *(When(participant__timezone__in=names, then=Value(day)) for day, names in zones.items()),
        default=Value(timezone.now().date()),
        output_field=DateField(),
    )


def standing_sessions() -> QuerySet[Session]:
    """The session of the outer query's visit, finished or not."""
    return Session.objects.filter(visit=OuterRef("pk"), practice=False, voided_at=None)


def worklists(study: Study) -> list[Worklist]:
    """In the order in which they should be worked."""
    today = local_today(study)
    enrolled = study.participants.filter(exit_reason="").order_by("code")
    alerts = Alert.objects.filter(participant__study=study, status__in=Alert.LIVE)
    visits = (
        Visit.objects.annotate(today=today)
        .filter(participant__study=study, participant__exit_reason="")
        .order_by("due_on", "pk")
    )
    # A bound that holds in every zone spares working out most rows' own date.
    opened = visits.filter(opens_on__lte=timezone.now().date() + DAY)
    awaited = opened.filter(~Exists(standing_sessions()), participant__consent__transcripts=True)
    # Once the next visit opens, a missed or unfinished one is history.
    current = ~Exists(
        Visit.objects.filter(
            participant=OuterRef("participant"),
            number=OuterRef("number") + 1,
            opens_on__lte=OuterRef("today"),
        )
    )
    broken_off = Session.objects.filter(practice=False, voided_at=None).exclude(
        status=Session.Status.COMPLETE
    )
    last_held = Session.objects.counted().filter(
        participant=OuterRef("pk"), visit__number__gte=study.visit_count
    )
    return [
        Worklist(
            "urgent",
            "Urgent",
            "Distress, a sudden drop or a wish to withdraw. Follow the study's safety procedure.",
            alerts.filter(kind__in=MAILED).order_by("raised_at", "pk"),
        ),
        Worklist(
            "overdue",
            "Overdue",
            "Past the due date. Once the window has closed, reschedule the visit to reopen it.",
            awaited.filter(due_on__lt=today).filter(current),
        ),
        Worklist(
            "due",
            "Due",
            "The window is open, and the due date has not passed.",
            awaited.filter(opens_on__lte=today, due_on__gte=today),
        ),
        Worklist(
            "interrupted",
            "Interrupted",
            "Begun but not completed. An open session can be resumed; otherwise redo the visit.",
            visits.filter(pk__in=broken_off.values("visit")).filter(current),
        ),
        Worklist(
            "consent",
            "Consent",
            "Without consent to transcripts no interview is held. Also listed is anyone who has "
            f"not signed the study's present form, version {study.consent_version}.",
            enrolled.exclude(consent__transcripts=True, consent__version=study.consent_version),
        ),
        Worklist(
            "unlinked",
            "Unlinked",
            "They have neither a linked Echo nor a personal link for their next visit.",
            _unlinked(study, enrolled),
        ),
        Worklist(
            "audio",
            "Poor audio",
            "Check the microphone and the room, and redo the visit if answers were lost.",
            alerts.filter(kind=Alert.Kind.POOR_AUDIO).order_by("raised_at", "pk"),
        ),
        Worklist(
            "label",
            "No label",
            f"Recent sessions with no MoCA or diagnosis within {study.label_window_days} days.",
            _unlabelled(study),
        ),
        Worklist(
            "finished",
            "Finished",
            "The last visit has been held. Record that they completed the study.",
            enrolled.filter(Exists(last_held)),
        ),
    ]


def _unlinked(study: Study, enrolled: QuerySet[Participant]) -> QuerySet[Participant]:
    if not (study.uses_alexa or Channel.BROWSER in study.channels):
        return enrolled.none()
    devices = DeviceLink.objects.filter(participant=OuterRef("pk"))
    today = timezone.now().date()
    # A mailed link is followed by another in each reminder. A printed one serves only its visit.
    links = PersonalLink.objects.filter(
        Q(mailed=True, visit__participant__study__send_reminders=True)
        | Q(visit__closes_on__gte=today),
        visit__participant=OuterRef("pk"),
        channel=Channel.BROWSER,
    )
    to_come = Visit.objects.filter(participant=OuterRef("pk"), closes_on__gte=today)
    return enrolled.filter(
        ~Exists(devices), ~Exists(links), Exists(to_come), consent__transcripts=True
    )


def _unlabelled(study: Study) -> QuerySet[Session]:
    """Listed while an assessment could still count, and as long again for the paperwork."""
    window = study.label_window_days
    labels = Label.objects.alias(gap=DaysAfter("assessed_on", OuterRef("started_at"))).filter(
        participant=OuterRef("participant"), gap__gte=-window, gap__lte=window
    )
    recent = Session.objects.counted().filter(
        participant__study=study,
        participant__exit_reason__in=["", Participant.Exit.COMPLETED],
        started_at__gte=timezone.now() - (2 * window + 1) * DAY,
    )
    return recent.filter(~Exists(labels)).order_by("started_at", "pk")


class DaysAfter(Func):
    """Django's own date arithmetic calls back into Python for every row on SQLite."""

    output_field = IntegerField()
    template = "((%(expressions)s)::date)"
    arg_joiner = ")::date - ("

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        return self.as_sql(
            compiler,
            connection,
            template="(julianday(%(expressions)s, 'start of day'))",
            arg_joiner=") - julianday(",
        )
