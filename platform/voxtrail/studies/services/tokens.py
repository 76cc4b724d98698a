"""API tokens."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from voxtrail.accounts.models import Scope, User
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Study, Token
from voxtrail.studies.models.access import digest_of
from voxtrail.studies.roles import Permission

PREFIX = "vxt_"  # Lets people and secret scanners recognise one.
LONGEST_DAYS = 365
USE_NOTED_EVERY = timedelta(minutes=5)


@transaction.atomic
def create_token(
    *, by: Actor, study: Study, name: str, permissions: Collection[str], days: int = 90
) -> str:
    """Returns the secret, which cannot be had again."""
    user = gate.require_person(by)
    gate.require(user, Permission.VIEW_STUDY, study.pk)
    if not set(permissions) <= gate.permissions(user, study.pk):
        raise ValidationError({"permissions": "A token can do only what your own roles allow."})
    if not 1 <= days <= LONGEST_DAYS:
        raise ValidationError({"days": f"A token lasts from 1 to {LONGEST_DAYS} days."})
    secret = PREFIX + secrets.token_urlsafe(32)
    token = Token(
        study=study,
        user=user,
        name=name,
        permissions=sorted({Permission.VIEW_STUDY, *permissions}),
        digest=digest_of(secret),
        expires_at=timezone.now() + timedelta(days=days),
    )
    token.full_clean()
    token.save()
    audit.record(user, "token.created", study, name=name, permissions=token.permissions)
    return secret


@transaction.atomic
def revoke_token(*, by: Actor, token: Token) -> None:
    """By its owner, or by a manager of its study."""
    if token.user != by or by.scope:
        gate.require(by, Permission.MANAGE_STUDY, token.study_id)
    token.delete()
    audit.record(by, "token.revoked", token.study, name=token.name, user=token.user.email)


def authenticate(secret: str) -> User | None:
    """The token's owner, whom the gate will hold to its scope. None if it is no live token."""
    now = timezone.now()
    live = Token.objects.filter(digest=digest_of(secret), expires_at__gt=now, user__is_active=True)
    token = live.select_related("user").first()
    if token is None:
        return None
    if token.last_used_at is None or now - token.last_used_at > USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    token.user.scope = Scope(token.name, token.study_id, frozenset(token.permissions))
    return token.user
