"""Enrolment, consent and leaving."""

from collections.abc import Mapping
from datetime import date
from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction

from voxtrail.jobs.services import enqueue
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Consent, Identity, Participant, Study, Visit
from voxtrail.studies.roles import Permission
from voxtrail.studies.services.changes import change, described
from voxtrail.studies.services.schedule import form_of, plan_visits
from voxtrail_analytics.battery.rotation import rotation_for

DETAILS = (
    *("code", "cohort", "enrolled_on", "sex", "education_years", "variables"),
    *("timezone", "pace", "hearing", "remind"),
)
IDENTITY = (
    *("given_name", "family_name", "birth_date", "email", "phone"),
    *("partner_name", "partner_email"),
)


@transaction.atomic
def enrol(
    *,
    by: Actor,
    study: Study,
    identity: Mapping[str, Any] | None = None,
    first_due: date | None = None,
    **fields: Any,
) -> Participant:
    """The first visit is due on the day of enrolment, unless `first_due` says otherwise."""
    gate.require(by, Permission.MANAGE_PARTICIPANTS, study.pk)
    start, step = rotation_for(study.participants.count(), forms=_form_count(study))
    participant = Participant(study=study, form_start=start, form_step=step, **_of(study, fields))
    participant.full_clean()
    participant.save()
    person = Identity(participant=participant, **(identity or {}))
    person.full_clean()
    person.save()
    visits = plan_visits(participant, first_due=first_due or participant.enrolled_on)
    Visit.objects.bulk_create(visits)
    audit.record(by, "participant.enrolled", participant)
    enqueue("results.update", participant.pk)
    return participant


@transaction.atomic
def update_participant(
    *, by: Actor, participant: Participant, identity: Mapping[str, Any] | None = None, **fields: Any
) -> None:
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    before = change(participant, _of(participant.study, fields), editable=DETAILS)
    detail = described(participant, before)
    # Which, but not to what: who someone is stays in the one table.
    if renamed := change(participant.identity, identity or {}, editable=IDENTITY):
        detail["identity"] = ", ".join(renamed)
    if detail:
        audit.record(by, "participant.changed", participant, **detail)
        enqueue("results.update", participant.pk)


@transaction.atomic
def set_housemate(*, by: Actor, participant: Participant, housemate: Participant | None) -> None:
    """Say whose home this participant shares, so that the two get different forms.

    Someone who has not begun takes a new rotation. Once both have begun, the forms stay.
    """
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    if housemate is None:
        if participant.household:
            participant.household = None
            participant.save(update_fields=["household"])
            audit.record(by, "household.left", participant)
        return
    if housemate.study_id != participant.study_id or housemate == participant:
        raise ValidationError({"housemate": "Name another participant of this study."})
    if participant.household and participant.household == housemate.household:
        return
    participant.household = housemate.household = housemate.household or uuid4()
    Participant.objects.bulk_update([participant, housemate], ["household"])
    audit.record(by, "household.joined", participant)
    for person in (participant, housemate):
        if not person.visits.filter(sessions__isnull=False).exists():
            _rotate_apart(person)
            break


def _rotate_apart(participant: Participant) -> None:
    others = [(other.form_start, other.form_step) for other in participant.housemates()]
    participant.form_start, participant.form_step = rotation_for(
        participant.form_start, others, forms=_form_count(participant.study)
    )
    participant.save(update_fields=["form_start", "form_step"])
    visits = list(participant.visits.all())
    for visit in visits:
        visit.form = form_of(participant, visit.number)
    Visit.objects.bulk_update(visits, ["form"])


@transaction.atomic
def record_consent(*, by: Actor, participant: Participant, **fields: Any) -> Consent:
    """The form signed last is the one in force, in whatever order they are entered."""
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    consent = Consent(participant=participant, **fields)
    consent.full_clean()
    consent.save()
    participant.consent = participant.consents.latest("signed_on", "pk")
    participant.save(update_fields=["consent"])
    audit.record(by, "consent.recorded", participant, **fields)
    enqueue("results.update", participant.pk)
    return consent


@transaction.atomic
def record_exit(
    *, by: Actor | None, participant: Participant, reason: str, on: date, note: str = ""
) -> None:
    """End someone's part in the study, keeping their data. `by` is None if they did so."""
    if by is not None:
        gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    if not reason:
        raise ValidationError({"reason": "Say why they left."})
    if on < participant.enrolled_on:
        raise ValidationError({"on": f"They were enrolled later, on {participant.enrolled_on}."})
    fields = {"exit_reason": reason, "exited_on": on}
    change(participant, fields, editable=fields)
    audit.record(by, "participant.exited", participant, reason=reason, on=on, note=note)
    enqueue("results.update", participant.pk)


@transaction.atomic
def reinstate(*, by: Actor, participant: Participant, note: str) -> None:
    """Undo an exit: it was a mistake, or the person has come back."""
    gate.require(by, Permission.MANAGE_PARTICIPANTS, participant.study_id)
    fields = {"exit_reason": "", "exited_on": None}
    if change(participant, fields, editable=fields):
        audit.record(by, "participant.reinstated", participant, note=note)
        enqueue("results.update", participant.pk)


def _of(study: Study, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields, once the cohort and the variables are found to be this study's."""
    checked = dict(fields)
    if (cohort := fields.get("cohort")) and cohort.study_id != study.pk:
        raise ValidationError({"cohort": "That cohort belongs to another study."})
    if given := fields.get("variables"):
        known = {variable.name: variable for variable in study.variables.all()}
        if unknown := given.keys() - known.keys():
            raise ValidationError({"variables": f"The study has no variable {min(unknown)}."})
        checked["variables"] = {
            name: known[name].parse(value)
            for name, value in given.items()
            if value not in (None, "")
        }
    return checked


def _form_count(study: Study) -> int:
    return len(BatteryVersion.load(study.battery_id).rotating_forms)
