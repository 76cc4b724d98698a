"""What an administrator does for colleagues.

Each of these could open a study's data, so each shows in that study's audit trail too.
"""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from voxtrail.accounts import services as accounts
from voxtrail.accounts.models import User
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Role
from voxtrail.studies.services.changes import change, described
from voxtrail.studies.services.studies import add_role


@transaction.atomic
def create_administrator(*, by: Actor, email: str, name: str, password: str) -> User:
    gate.require_administrator(by)
    user = accounts.create_account(email=email, name=name, password=password, administrator=True)
    _record(by, "administrator.created", user)
    return user


@transaction.atomic
def recover_administrator(*, by: Actor, user: User, password: str) -> None:
    """For one who is locked out and has no colleague to help."""
    _require_colleague(by, user)
    accounts.set_password(user, password)
    user.is_active = user.is_administrator = True
    user.save()
    accounts.forget_second_factor(user)
    _record(by, "administrator.recovered", user)


@transaction.atomic
def update_account(*, by: Actor, user: User, **fields: Any) -> None:
    gate.require_administrator(by)
    if user == by and not all(fields.get(name, True) for name in ("is_active", "is_administrator")):
        raise ValidationError("Ask another administrator, so that there is always one left.")
    if before := change(user, fields, editable=["name", "is_active", "is_administrator"]):
        _record(by, "account.changed", user, **described(user, before))
    if not user.is_active:
        user.tokens.all().delete()


@transaction.atomic
def reset_second_factor(*, by: Actor, user: User, reason: str) -> None:
    """They sign in with their password, and must then set up a new authenticator."""
    _require_colleague(by, user)
    accounts.forget_second_factor(user)
    _record(by, "second_factor.reset", user, reason=reason)


@transaction.atomic
def issue_password_link(*, by: Actor, user: User, reason: str) -> str:
    """For when a reset mail cannot reach them."""
    _require_colleague(by, user)
    _record(by, "password_link.issued", user, reason=reason)
    return accounts.password_link(user)


@transaction.atomic
def appoint_manager(*, by: Actor, study: Study, user: User) -> None:
    """For a study whose managers have gone."""
    gate.require_administrator(by)
    add_role(by=by, study=study, user=user, role=Role.MANAGER)


def _require_colleague(by: Actor, user: User) -> None:
    gate.require_administrator(by)
    if user == by:
        raise ValidationError("Change your own password or second factor from your own menu.")


def _record(by: Actor, action: str, account: User, /, **detail: Any) -> None:
    for study in [None, *Study.objects.filter(memberships__user=account).distinct()]:
        audit.record(by, action, study, user=account.email, **detail)
