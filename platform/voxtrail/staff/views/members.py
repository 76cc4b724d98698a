"""A study's staff."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from voxtrail.accounts.models import User
from voxtrail.staff.forms.studies import InvitationForm, RolesForm
from voxtrail.staff.services.invitations import send_invitation
from voxtrail.staff.views.common import attempt, form_page, get_study, within
from voxtrail.studies import gate
from voxtrail.studies.models import Invitation, Study
from voxtrail.studies.roles import Permission, Role
from voxtrail.studies.services import members

MANAGE = Permission.MANAGE_STUDY


def _frame(study: Study) -> dict[str, Any]:
    return within(study, "staff:members", "Staff")


def member_list(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    staff = defaultdict(list)
    for held in study.memberships.select_related("user").order_by(
        "user__name", "user__email", "pk"
    ):
        staff[held.user].append(held.get_role_display())
    context = {
        "title": "Staff",
        "study": study,
        "staff": list(staff.items()),
        "invitations": [
            (invitation, [Role(role).label for role in invitation.roles])
            for invitation in study.invitations.order_by("email")
        ],
        "tokens": study.tokens.select_related("user").order_by("-created_at"),
    }
    return render(request, "staff/members.html", context)


def invite(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    return form_page(
        request,
        InvitationForm,
        lambda form: _send(request, study, **form.cleaned_data),
        title="Invite a colleague",
        submit="Invite",
        **_frame(study),
    )


def _send(request: HttpRequest, study: Study, email: str, roles: list[str]) -> HttpResponse:
    link = send_invitation(by=request.user, study=study, email=email, roles=roles)
    if link is None:
        messages.success(request, f"An invitation has been mailed to {email}.")
        return redirect("staff:members", study.code)
    context = {
        "title": "Pass this link on",
        "lead": f"No mail server took the invitation, so give this link to {email} yourself. "
        f"It works once, for {members.INVITATION_LIFE.days} days.",
        "secret": link,
        "label": "Invitation link",
    }
    return render(request, "staff/secret.html", context | _frame(study))


@require_POST
def resend_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = gate.fetch(request.user, MANAGE, Invitation.objects.all(), pk=pk)
    return _send(request, invitation.study, invitation.email, invitation.roles)


@require_POST
def revoke_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = gate.fetch(request.user, MANAGE, Invitation.objects.all(), pk=pk)
    return attempt(
        request,
        lambda: members.revoke_invitation(by=request.user, invitation=invitation),
        done="The invitation has been withdrawn.",
        back=_frame(invitation.study)["back"],
    )


def roles(request: HttpRequest, code: str, pk: int) -> HttpResponse:
    study = get_study(request, MANAGE, code)
    member = get_object_or_404(User.objects.filter(memberships__study=study).distinct(), pk=pk)

    def act(form: RolesForm) -> HttpResponse | None:
        members.set_roles(by=request.user, study=study, user=member, **form.cleaned_data)
        stepped_down = MANAGE not in gate.permissions(request.user, study.pk)
        return redirect("staff:home") if stepped_down else None

    return form_page(
        request,
        RolesForm,
        act,
        initial={"roles": [held.role for held in study.memberships.filter(user=member)]},
        title=f"Roles of {member}",
        done="The roles have been saved.",
        **_frame(study),
    )
