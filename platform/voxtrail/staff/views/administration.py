"""The installation's accounts, studies and health."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.decorators import reauthentication_required
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db.models import Exists, OuterRef, Prefetch
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from voxtrail.accounts.models import User
from voxtrail.jobs import status
from voxtrail.staff.forms.accounts import AccountForm, ManagerForm
from voxtrail.staff.forms.base import ReasonForm
from voxtrail.staff.services import upkeep
from voxtrail.staff.views.common import attempt, form_page, paged
from voxtrail.studies import gate
from voxtrail.studies.models import AuditEvent, Membership, Study
from voxtrail.studies.roles import Role
from voxtrail.studies.services import administration

View = Callable[..., HttpResponse]


def sensitive(view: View) -> View:
    """For an administrator who has just proved again who they are."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        gate.require_administrator(request.user)
        return reauthentication_required(view)(request, **kwargs)

    return guarded


def _frame() -> dict[str, Any]:
    return {"back": reverse("staff:administration"), "back_label": "Administration"}


def summary(request: HttpRequest) -> HttpResponse:
    gate.require_administrator(request.user)
    second_factor = Exists(Authenticator.objects.filter(user=OuterRef("pk")))
    managers = Membership.objects.filter(role=Role.MANAGER, user__is_active=True)
    context = {
        "title": "Administration",
        "accounts": User.objects.annotate(second_factor=second_factor).order_by(
            "-is_active", "name", "email"
        ),
        "studies": Study.objects.order_by("name").prefetch_related(
            Prefetch("memberships", managers.select_related("user"), to_attr="managers")
        ),
        "failing": status.failing().count(),
        "stuck": [each.queue for each in status.backlogs() if each.late or not each.workers],
        "outbox": getattr(settings, "EMAIL_FILE_PATH", ""),
    }
    return render(request, "staff/administration.html", context)


def activity(request: HttpRequest) -> HttpResponse:
    gate.require_administrator(request.user)
    page = paged(request, AuditEvent.objects.filter(study_id=None).order_by("-at"))
    context = {"title": "Account activity", "page": page}
    return render(request, "staff/activity.html", context | _frame())


@sensitive
def account(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    return form_page(
        request,
        AccountForm,
        lambda form: administration.update_account(by=request.user, user=user, **form.cleaned_data),
        initial=model_to_dict(user),
        template="staff/account.html",
        account=user,
        title=user.email,
        done="The account has been saved.",
        **_frame(),
    )


@sensitive
def reset_second_factor(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    return form_page(
        request,
        ReasonForm,
        lambda form: administration.reset_second_factor(
            by=request.user, user=user, **form.cleaned_data
        ),
        title=f"Reset the second factor of {user}",
        lead="Make sure that it is they who ask, in person or by ringing them back. They will "
        "sign in with their password, and then set up a new authenticator app.",
        submit="Reset it",
        danger=True,
        done=f"{user} can now set up a new authenticator app.",
        **_frame(),
    )


@sensitive
def password_link(request: HttpRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)

    def act(form: ReasonForm) -> HttpResponse:
        link = administration.issue_password_link(by=request.user, user=user, **form.cleaned_data)
        context = {
            "title": "Pass this link on",
            "lead": f"With it, {user} can choose a new password. It works once, for a day.",
            "secret": link,
            "label": "Password link",
        }
        return render(request, "staff/secret.html", context | _frame())

    return form_page(
        request,
        ReasonForm,
        act,
        title=f"Make a password link for {user}",
        lead="For when a reset mail cannot reach them. They will still need their second factor.",
        submit="Make the link",
        **_frame(),
    )


@sensitive
def appoint_manager(request: HttpRequest, code: str) -> HttpResponse:
    study = get_object_or_404(Study, code=code)
    return form_page(
        request,
        ManagerForm,
        lambda form: administration.appoint_manager(
            by=request.user, study=study, **form.cleaned_data
        ),
        title=f"Appoint a manager of {study}",
        lead="For when its managers have gone. It shows in the study's audit trail.",
        submit="Appoint",
        done="The manager has been appointed.",
        **_frame(),
    )


@require_POST
def test_mail(request: HttpRequest) -> HttpResponse:
    return attempt(
        request,
        lambda: upkeep.send_test_mail(by=request.user),
        done="A test mail is on its way to you.",
        back=_frame()["back"],
    )
