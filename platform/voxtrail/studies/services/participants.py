"""Enrolment and consent."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from django.db import transaction

from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Consent, Identity, Participant, Study, Visit
from voxtrail.studies.roles import Permission
from voxtrail_analytics.battery.rotation import form_for_visit, rotation_for


@transaction.atomic
def enrol(
    *, by: Actor, study: Study, identity: Mapping[str, Any] | None = None, **fields: Any
) -> Participant:
    gate.require(by, Permission.MANAGE_PARTICIPANTS, study.pk)
    forms = len(BatteryVersion.load(study.battery_id).rotating_forms)
    start, step = rotation_for(study.participants.count(), forms=forms)
    participant = Participant(study=study, form_start=start, form_step=step, **fields)
    participant.full_clean()
    participant.save()
    person = Identity(participant=participant, **(identity or {}))
    person.full_clean()
    person.save()
    Visit.objects.bulk_create(plan_visits(participant, first_due=participant.enrolled_on))
    audit.record(by, "participant.enrolled", participant)
    return participant


def plan_visits(participant: Participant, *, first_due: date) -> list[Visit]:
    """The participant's schedule, not yet saved."""
    study = participant.study
    battery = BatteryVersion.load(study.battery_id)
    window = timedelta(days=study.window_days)
    visits = []
    for number in range(1, study.visit_count + 1):
        due = first_due + timedelta(days=study.interval_days * (number - 1))
        visits.append(
            Visit(
                participant=participant,
                number=number,
                form=form_for_visit(battery, participant.form_start, participant.form_step, number),
                opens_on=due - window,
                due_on=due,
                closes_on=due + window,
            )
        )
    return visits


@transaction.atomic
def record_consent(*, by: Actor, participant: Participant, **fields: Any) -> Consent:
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    consent = Consent(participant=participant, **fields)
    consent.full_clean()
    consent.save()
    participant.consent = consent
    participant.save(update_fields=["consent"])
    audit.record(by, "consent.recorded", participant, version=consent.version)
    enqueue("results.update", participant.pk)
    return consent
