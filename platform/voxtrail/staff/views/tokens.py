"""A person's own API tokens."""

from functools import partial

from allauth.account.decorators import reauthentication_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from voxtrail.staff.forms.accounts import TokenForm
from voxtrail.staff.views.common import attempt, form_page, get_study
from voxtrail.studies import gate
from voxtrail.studies.models import Token
from voxtrail.studies.roles import Permission
from voxtrail.studies.services import tokens


def token_list(request: HttpRequest) -> HttpResponse:
    user = gate.require_person(request.user)
    context = {
        "title": "API tokens",
        "tokens": user.tokens.select_related("study").order_by("-created_at"),
        "studies": gate.studies(user),
    }
    return render(request, "staff/tokens.html", context)


def new_token(request: HttpRequest, code: str) -> HttpResponse:
    study = get_study(request, Permission.VIEW_STUDY, code)
    frame = {
        "study": study,
        "section": "-",
        "back": reverse("staff:tokens"),
        "back_label": "API tokens",
    }

    def act(form: TokenForm) -> HttpResponse:
        context = {
            "title": "Your new token",
            "lead": "Copy it now, and keep it as you would a password. It is not shown again.",
            "secret": tokens.create_token(by=request.user, study=study, **form.cleaned_data),
            "label": "Token",
        }
        return render(request, "staff/secret.html", context | frame)

    # A token outlasts the session, so whoever makes one proves again who they are.
    return reauthentication_required(form_page)(
        request,
        partial(TokenForm, held=gate.permissions(request.user, study.pk)),
        act,
        title="New API token",
        lead="It acts as you, in this study only, and loses any right that you lose.",
        submit="Create the token",
        **frame,
    )


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = gate.fetch(request.user, Permission.VIEW_STUDY, Token.objects.all(), pk=pk)
    own = token.user == request.user
    return attempt(
        request,
        lambda: tokens.revoke_token(by=request.user, token=token),
        done="The token has been revoked.",
        back=reverse("staff:tokens") if own else reverse("staff:members", args=[token.study.code]),
    )
