"""Setting a study up."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from voxtrail.accounts.models import User
from voxtrail.jobs.services import enqueue_many
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Cohort, Membership, Study, Variable
from voxtrail.studies.roles import Permission, Role
from voxtrail.studies.services import schedule
from voxtrail.studies.services.changes import change, described
from voxtrail_analytics.battery.definition import battery_text
from voxtrail_analytics.errors import InputError

SCHEDULE = {"visit_count", "interval_days", "window_days"}
LABELLING = {"cutoff", "label_window_days"}
SETTINGS = {
    *SCHEDULE,
    *LABELLING,
    *("name", "channels", "consent_version", "contact", "skill_url", "send_reminders"),
    *("emergency_number", "crisis_line", "responder_email"),
}


@transaction.atomic
def create_study(
    *, by: Actor, battery_source: str = "", roles: Iterable[str] = (), **fields: Any
) -> Study:
    """Whoever creates a study manages it, and also takes these `roles`."""
    gate.require_administrator(by)
    study = Study(battery=_battery(battery_source or battery_text()), **fields)
    study.full_clean()
    study.save()
    audit.record(by, "study.created", study)
    if isinstance(by, User):
        for role in sorted({Role.MANAGER, *roles}):
            add_role(by=by, study=study, user=by, role=Role(role))
    return study


@transaction.atomic
def update_study(*, by: Actor, study: Study, **fields: Any) -> None:
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    if not (before := change(study, fields, editable=SETTINGS)):
        return
    audit.record(by, "study.changed", study, **described(study, before))
    if before.keys() & SCHEDULE:
        schedule.replan(study, respace="interval_days" in before)
    if "cutoff" in before:
        # Its probabilities are of being under the old cutoff.
        study.modelversions.update(active=False)
    if before.keys() & LABELLING:
        enqueue_many("results.refresh", study.participants.values_list("pk", flat=True))


@transaction.atomic
def change_battery(*, by: Actor, study: Study, source: str) -> None:
    """For sessions from now on. Earlier ones keep the battery in which they were held."""
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    battery = _battery(source)
    forms = list(BatteryVersion.load(study.battery_id).forms)
    if list(BatteryVersion.load(battery.pk).forms) != forms and study.participants.exists():
        raise ValidationError(
            f"Visits have been given the forms {', '.join(forms)}, so the battery must keep them."
        )
    if before := change(study, {"battery": battery}, editable=["battery"]):
        audit.record(by, "battery.changed", study, digest=battery.pk, **described(study, before))
        # Only labels of sessions in the study's own battery count toward a model.
        enqueue_many("results.refresh", study.participants.values_list("pk", flat=True))


@transaction.atomic
def grant_role(*, by: Actor, study: Study, user: User, role: Role) -> None:
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    add_role(by=by, study=study, user=user, role=role)


def add_role(*, by: Actor, study: Study, user: User, role: Role) -> None:
    """For services that have already checked the right to give it."""
    study.invitations.filter(email=user.email).delete()
    if Membership.objects.get_or_create(study=study, user=user, role=role)[1]:
        audit.record(by, "role.granted", study, user=user.email, role=role)


@transaction.atomic
def add_cohort(*, by: Actor, study: Study, name: str) -> Cohort:
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    cohort = Cohort(study=study, name=name)
    cohort.full_clean()
    cohort.save()
    audit.record(by, "cohort.added", study, name=name)
    return cohort


@transaction.atomic
def rename_cohort(*, by: Actor, cohort: Cohort, name: str) -> None:
    gate.require(by, Permission.MANAGE_STUDY, cohort.study_id)
    if before := change(cohort, {"name": name}, editable=["name"]):
        audit.record(by, "cohort.changed", cohort.study, **described(cohort, before))


@transaction.atomic
def remove_cohort(*, by: Actor, cohort: Cohort) -> None:
    gate.require(by, Permission.MANAGE_STUDY, cohort.study_id)
    if cohort.participant_set.exists():
        raise ValidationError("Move this cohort's participants to another first.")
    audit.record(by, "cohort.removed", cohort.study, name=cohort.name)
    cohort.delete()


@transaction.atomic
def add_variable(*, by: Actor, study: Study, **fields: Any) -> Variable:
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    variable = Variable(study=study, **fields)
    variable.full_clean()
    variable.save()
    audit.record(by, "variable.added", study, **fields)
    return variable


@transaction.atomic
def update_variable(*, by: Actor, variable: Variable, **fields: Any) -> None:
    gate.require(by, Permission.MANAGE_STUDY, variable.study_id)
    before = change(variable, fields, editable=["label", "choices"])
    if variable.kind == Variable.Kind.CHOICE and (lost := _values(variable) - {*variable.choices}):
        raise ValidationError(
            {"choices": f"Participants have {', '.join(sorted(lost))}, so the list must keep it."}
        )
    if before:
        audit.record(by, "variable.changed", variable.study, **described(variable, before))


@transaction.atomic
def remove_variable(*, by: Actor, variable: Variable) -> None:
    gate.require(by, Permission.MANAGE_STUDY, variable.study_id)
    if _values(variable):
        raise ValidationError("Participants have values for this variable, so it must stay.")
    audit.record(by, "variable.removed", variable.study, name=variable.name)
    variable.delete()


def _values(variable: Variable) -> set[Any]:
    held = variable.study.participants.values_list("variables", flat=True)
    return {values[variable.name] for values in held if variable.name in values}


def _battery(source: str) -> BatteryVersion:
    try:
        return BatteryVersion.store(source)
    except InputError as error:
        raise ValidationError(str(error)) from error
