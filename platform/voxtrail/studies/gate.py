"""The one permission gate, for pages, Dash callbacks, the API, recordings and exports.

Outsiders get 404, so that they cannot tell what exists. A member without the right gets 403.
"""

from enum import Enum
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import Http404

from voxtrail.accounts.models import User
from voxtrail.studies.models import InStudy, Membership, Study
from voxtrail.studies.roles import PERMISSIONS, Permission, roles_with

M = TypeVar("M", bound=InStudy)


class Operator(Enum):
    """Whoever runs a command on the server, and so already holds the database."""

    OPERATOR = "operator"


OPERATOR = Operator.OPERATOR
Actor = User | AnonymousUser | Operator


def permissions(actor: Actor, study_id: int) -> set[Permission]:
    if actor is OPERATOR:
        return set(Permission)
    roles = _memberships(actor).filter(study_id=study_id).values_list("role", flat=True)
    return set().union(*(PERMISSIONS[role] for role in roles))


def require(actor: Actor, permission: Permission, study_id: int) -> None:
    held = permissions(actor, study_id)
    if not held:
        raise Http404
    if permission not in held:
        raise PermissionDenied


def visible(actor: Actor, permission: Permission, rows: QuerySet[M]) -> QuerySet[M]:
    """Those of the rows that lie in studies where the actor has this permission."""
    if actor is OPERATOR:
        return rows
    granted = _memberships(actor).filter(role__in=roles_with(permission)).values("study_id")
    return rows.filter(**{f"{rows.model.STUDY_ID}__in": granted})


def studies(actor: Actor, permission: Permission = Permission.VIEW_STUDY) -> QuerySet[Study]:
    return visible(actor, permission, Study.objects.order_by("name"))


def fetch(actor: Actor, permission: Permission, rows: QuerySet[M], **lookup: Any) -> M:
    """The one row that matches, if the actor has this permission in its study."""
    try:
        row = rows.annotate(gated_study_id=F(rows.model.STUDY_ID)).get(**lookup)
    except (rows.model.DoesNotExist, ValueError, TypeError):
        # The last two come from an id that is no id at all, as a callback may be sent.
        raise Http404 from None
    require(actor, permission, row.gated_study_id)
    return row


def _memberships(user: User | AnonymousUser) -> QuerySet[Membership]:
    if isinstance(user, User) and user.is_active:
        return Membership.objects.filter(user=user)
    return Membership.objects.none()
