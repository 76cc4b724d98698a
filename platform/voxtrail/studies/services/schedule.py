"""When each visit falls."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from voxtrail.jobs.services import enqueue_many
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Participant, Study, Visit
from voxtrail.studies.roles import Permission
from voxtrail_analytics.battery.rotation import form_for_visit

DAY = timedelta(days=1)
BATCH = 500
REPLANNED_AT_ONCE = 200  # participants


def plan_visits(participant: Participant, *, first_due: date) -> list[Visit]:
    """The participant's schedule, not yet saved."""
    study = participant.study
    interval = timedelta(days=study.interval_days)
    return [
        Visit(participant=participant, number=number, form=form_of(participant, number)).place(
            first_due + interval * (number - 1), study.window_days
        )
        for number in range(1, study.visit_count + 1)
    ]


def form_of(participant: Participant, number: int) -> str:
    battery = BatteryVersion.load(participant.study.battery_id)
    return form_for_visit(battery, participant.form_start, participant.form_step, number)


@transaction.atomic
def reschedule_visit(
    *, by: Actor, visit: Visit, due_on: date, move_later: bool = False, reason: str = ""
) -> None:
    """Move a visit and its window and, if asked, the later visits by as many days."""
    participant = visit.participant
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    if visit.sessions.counted().exists():
        raise ValidationError("This visit has been held. Redo it, or void its session, first.")
    shift = due_on - visit.due_on
    if not shift:
        return
    previous = participant.visits.filter(number__lt=visit.number).last()
    later = list(participant.visits.filter(number__gt=visit.number))
    if move_later:
        if Visit.objects.filter(pk__in=[v.pk for v in later], sessions__isnull=False).exists():
            raise ValidationError({"move_later": "A later visit has a session, so cannot move."})
        for other in later:
            _move(other, other.due_on + shift)
    _move(visit, due_on)
    if previous:
        if due_on <= previous.closes_on:
            raise ValidationError(
                {"due_on": f"Choose a day after {previous.closes_on}, when {previous} closes."}
            )
        visit.opens_on = max(visit.opens_on, previous.closes_on + DAY)
    if later:
        if due_on >= later[0].opens_on:
            raise ValidationError(
                {
                    "due_on": f"Choose a day before {later[0].opens_on}, when {later[0]} opens, "
                    "or move the later visits too."
                }
            )
        visit.closes_on = min(visit.closes_on, later[0].opens_on - DAY)
    Visit.objects.bulk_update([visit, *later], ["opens_on", "due_on", "closes_on", "moved_from"])
    audit.record(
        by,
        "visit.rescheduled",
        participant,
        visit=visit.number,
        due_on=f"{due_on - shift} → {due_on}",
        later_visits_too=move_later,
        reason=reason,
    )


def _move(visit: Visit, due_on: date) -> None:
    planned = visit.moved_from or visit.due_on
    visit.moved_from = None if planned == due_on else planned
    visit.place(due_on, visit.participant.study.window_days)


def replan(study: Study, *, respace: bool) -> None:
    """Bring the schedules up to the study's settings.

    In a large study a worker does most of them, so that no interview waits for the database.
    """
    people = study.participants.order_by("pk")
    if first := list(people[:REPLANNED_AT_ONCE]):
        _replan(study, first, respace=respace)
        rest = people.filter(pk__gt=first[-1].pk).values_list("pk", flat=True)
        enqueue_many("studies.respace" if respace else "studies.replan", rest)


@transaction.atomic
def replan_participant(participant_id: int, *, respace: bool) -> None:
    for participant in Participant.objects.select_for_update(no_key=True).filter(pk=participant_id):
        _replan(participant.study, [participant], respace=respace)


def _replan(study: Study, people: Sequence[Participant], *, respace: bool) -> None:
    """A visit that has a session, or whose window has closed, is history and stays as it is.

    A new interval (`respace`) moves only those that have not opened and that staff have not moved.
    """
    today = timezone.now().date()
    interval = timedelta(days=study.interval_days)
    visits = Visit.objects.filter(participant__in=people)
    visits.filter(number__gt=study.visit_count, closes_on__gte=today, sessions=None).delete()
    held = set(visits.filter(sessions__isnull=False).values_list("pk", flat=True))
    schedules: defaultdict[int, dict[int, Visit]] = defaultdict(dict)
    for each in visits:
        schedules[each.participant_id][each.number] = each

    added, changed = [], []
    for participant in people:
        previous = None
        for number in range(1, study.visit_count + 1):
            # Never in the past, where it would be missed before anyone knew of it.
            due_on = max(previous.due_on + interval, today) if previous else today
            if (visit := schedules[participant.pk].get(number)) is None:
                form = form_of(participant, number)
                visit = Visit(participant=participant, number=number, form=form)
                added.append(_place_after(previous, visit, due_on, study))
            elif visit.pk not in held and visit.closes_on >= today:
                stays = not (respace and previous) or visit.moved_from or visit.opens_on <= today
                changed.append(
                    _place_after(previous, visit, visit.due_on if stays else due_on, study)
                )
            previous = visit
    Visit.objects.bulk_create(added, batch_size=BATCH)
    _save_dates(changed)


def _place_after(previous: Visit | None, visit: Visit, due_on: date, study: Study) -> Visit:
    """Two windows are never open on one day."""
    earliest = previous.closes_on + DAY if previous else date.min
    visit.place(max(due_on, earliest), study.window_days)
    visit.opens_on = max(visit.opens_on, earliest)
    return visit


def _save_dates(visits: Iterable[Visit]) -> None:
    # Many visits share their dates, which makes this far quicker than `bulk_update`.
    alike = defaultdict(list)
    for visit in visits:
        alike[visit.opens_on, visit.due_on, visit.closes_on].append(visit.pk)
    for (opens_on, due_on, closes_on), ids in alike.items():
        for start in range(0, len(ids), BATCH):
            Visit.objects.filter(pk__in=ids[start : start + BATCH]).update(
                opens_on=opens_on, due_on=due_on, closes_on=closes_on
            )
