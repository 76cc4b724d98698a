"""The one permission gate, for pages, Dash callbacks, the API, recordings and exports.

Outsiders get 404, so that they cannot tell what exists. A member without the right gets 403.
"""

from enum import Enum
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, F, OuterRef, QuerySet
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
    held: set[Permission] = set().union(*(PERMISSIONS[role] for role in roles))
    return {permission for permission in held if _in_scope(actor, permission)}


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
    if not _in_scope(actor, permission):
        return rows.none()
    granted = _memberships(actor).filter(role__in=roles_with(permission))
    # Asked row by row, or SQLite would gather and sort the whole study to give one page of it.
    return rows.filter(Exists(granted.filter(study_id=OuterRef(rows.model.STUDY_ID))))


def studies(actor: Actor, permission: Permission = Permission.VIEW_STUDY) -> QuerySet[Study]:
    return visible(actor, permission, Study.objects.order_by("name"))


def fetch(actor: Actor, permission: Permission, rows: QuerySet[M], **lookup: Any) -> M:
    """The one row that matches, if the actor has this permission in its study."""
    try:
        row: Any = rows.annotate(gated_study_id=F(rows.model.STUDY_ID)).get(**lookup)
    except (rows.model.DoesNotExist, ValueError, TypeError):
        # The last two come from an id that is no id at all, as a callback may be sent.
        raise Http404 from None
    require(actor, permission, row.gated_study_id)
    return row


def require_administrator(actor: Actor) -> None:
    """For what lies outside any study. A token is for one study, so it never passes."""
    if actor is not OPERATOR and not require_person(actor).is_administrator:
        raise PermissionDenied


def require_person(actor: Actor) -> User:
    """For what a user must do in person, rather than through a token."""
    if not isinstance(actor, User) or not actor.is_active or actor.scope:
        raise PermissionDenied
    return actor


def _memberships(user: User | AnonymousUser) -> QuerySet[Membership]:
    if not (isinstance(user, User) and user.is_active):
        return Membership.objects.none()
    memberships = Membership.objects.filter(user=user)
    return memberships.filter(study_id=user.scope.study_id) if user.scope else memberships


def _in_scope(user: User | AnonymousUser, permission: Permission) -> bool:
    scope = user.scope if isinstance(user, User) else None
    return scope is None or permission in scope.permissions
