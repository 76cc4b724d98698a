"""Setting a study up."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from voxtrail.accounts.models import User
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Membership, Study
from voxtrail.studies.roles import Permission, Role
from voxtrail_analytics.battery.definition import battery_text


@transaction.atomic
def create_study(*, by: Actor, battery_source: str = "", **fields: Any) -> Study:
    if not (by is gate.OPERATOR or (isinstance(by, User) and by.is_administrator)):
        raise PermissionDenied
    study = Study(battery=BatteryVersion.store(battery_source or battery_text()), **fields)
    study.full_clean()
    study.save()
    if isinstance(by, User):
        Membership.objects.create(study=study, user=by, role=Role.MANAGER)
    audit.record(by, "study.created", study)
    return study


@transaction.atomic
def grant_role(*, by: Actor, study: Study, user: User, role: Role) -> None:
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    if Membership.objects.get_or_create(study=study, user=user, role=role)[1]:
        audit.record(by, "role.granted", study, user=user.email, role=role)
