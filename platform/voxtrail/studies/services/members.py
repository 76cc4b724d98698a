"""Who works on a study."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import Http404
from django.utils import timezone

from voxtrail.accounts.models import User
from voxtrail.accounts.services import create_account
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Invitation, Study
from voxtrail.studies.models.access import digest_of
from voxtrail.studies.roles import PERMISSIONS, Permission, Role
from voxtrail.studies.services.studies import add_role

INVITATION_LIFE = timedelta(days=7)


@transaction.atomic
def invite(*, by: Actor, study: Study, email: str, roles: Collection[str]) -> str:
    """Returns the invitation's secret. It replaces any earlier one to this address.

    Someone who has an account needs the secret too: that an account bears an address does not
    prove that the address's owner holds it.
    """
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    email = email.strip().lower()
    if not roles:
        raise ValidationError({"roles": "Choose at least one role."})
    check_roles(roles)
    if study.memberships.filter(user__email=email).exists():
        raise ValidationError({"email": "They are on the staff already. Change their roles there."})
    study.invitations.filter(email=email).delete()
    secret = secrets.token_urlsafe(32)
    invitation = Invitation(
        study=study,
        email=email,
        roles=sorted(roles),
        digest=digest_of(secret),
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    invitation.full_clean()
    invitation.save()
    audit.record(by, "invitation.made", study, user=email, roles=invitation.roles)
    return secret


def find_invitation(secret: str) -> Invitation | None:
    live = Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now())
    return live.select_related("study").first()


@transaction.atomic
def accept_invitation(*, by: User, secret: str) -> Study:
    invitation = find_invitation(secret)
    if invitation is None:
        raise Http404
    if gate.require_person(by).email != invitation.email:
        raise PermissionDenied
    for role in invitation.roles:
        add_role(by=by, study=invitation.study, user=by, role=Role(role))
    return invitation.study


@transaction.atomic
def join(*, secret: str, name: str, password: str) -> User:
    """Accept an invitation with a new account."""
    invitation = find_invitation(secret)
    if invitation is None:
        raise Http404
    user = create_account(email=invitation.email, name=name, password=password)
    accept_invitation(by=user, secret=secret)
    return user


@transaction.atomic
def revoke_invitation(*, by: Actor, invitation: Invitation) -> None:
    gate.require(by, Permission.MANAGE_STUDY, invitation.study_id)
    invitation.delete()
    audit.record(by, "invitation.revoked", invitation.study, user=invitation.email)


@transaction.atomic
def set_roles(*, by: Actor, study: Study, user: User, roles: Collection[str]) -> None:
    """With no roles, the person leaves the study, and their tokens for it go."""
    gate.require(by, Permission.MANAGE_STUDY, study.pk)
    check_roles(roles)
    # Two managers must not each step down in the belief that the other stays.
    Study.objects.select_for_update().get(pk=study.pk)
    held = study.memberships.filter(user=user)
    managers = study.memberships.filter(role=Role.MANAGER, user__is_active=True)
    if Role.MANAGER not in roles and set(managers.values_list("user", flat=True)) == {user.pk}:
        raise ValidationError({"roles": "A study needs a manager. Name another one first."})
    for membership in held.exclude(role__in=roles):
        membership.delete()
        audit.record(by, "role.revoked", study, user=user.email, role=membership.role)
    for role in sorted(roles):
        add_role(by=by, study=study, user=user, role=Role(role))
    if not roles:
        study.tokens.filter(user=user).delete()


def check_roles(roles: Collection[str]) -> None:
    if unknown := set(roles) - set(Role.values):
        raise ValidationError({"roles": f"There is no role {min(unknown)}."})
    if Role.ASSESSOR in roles and any(
        PERMISSIONS[role] & {Permission.VIEW_RESULTS, Permission.EXPORT} for role in roles
    ):
        raise ValidationError(
            {"roles": "A blinded assessor cannot also have a role that sees or exports results."}
        )
