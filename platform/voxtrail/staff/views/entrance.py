"""The two ways to get an account: the set-up link and an invitation."""

from typing import Any

from allauth.account.internal.flows.reauthentication import reauthenticate_by_password
from allauth.account.utils import perform_login
from django import forms
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from voxtrail.accounts import services as accounts
from voxtrail.accounts.models import User
from voxtrail.staff.forms.accounts import JoinForm, SetupForm
from voxtrail.staff.views.common import form_page
from voxtrail.studies.services import members


def _welcome(request: HttpRequest, user: User) -> HttpResponse:
    """They have just typed their password twice, so it is not asked for again."""
    response = perform_login(request, user)
    reauthenticate_by_password(request)
    return response


@login_not_required
def setup(request: HttpRequest, key: str) -> HttpResponse:
    accounts.check_setup_key(key)
    return form_page(
        request,
        SetupForm,
        lambda form: _welcome(
            request, accounts.create_first_administrator(key=key, **form.cleaned_data)
        ),
        template="staff/entrance.html",
        title="Welcome to Voxtrail",
        lead="Make the first account. It will be an administrator, who creates studies and "
        "invites colleagues.",
        submit="Create my account",
    )


@login_not_required
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    found = members.find_invitation(secret)
    if found is None:
        return render(request, "staff/invitation_gone.html", status=404)
    page: dict[str, Any] = {"template": "staff/entrance.html", "title": f"Join {found.study}"}
    user = request.user
    if isinstance(user, User) and user.email != found.email:
        return render(request, "staff/invitation_other.html", status=403)
    if isinstance(user, User):
        return form_page(
            request,
            forms.Form,
            lambda _: redirect(
                "staff:study", members.accept_invitation(by=user, secret=secret).code
            ),
            lead="You have been invited to work on this study.",
            submit="Accept",
            **page,
        )
    if User.objects.filter(email=found.email).exists():
        return redirect_to_login(request.path)
    return form_page(
        request,
        JoinForm,
        lambda form: _welcome(request, members.join(secret=secret, **form.cleaned_data)),
        lead=f"You will sign in as {found.email}.",
        submit="Create my account",
        **page,
    )
