"""The shapes that the pages share."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from voxtrail.studies import gate
from voxtrail.studies.models import InStudy, Participant, Study
from voxtrail.studies.roles import Permission

F = TypeVar("F", bound=forms.BaseForm)
M = TypeVar("M", bound=InStudy)

PAGE_SIZE = 50


def get_study(request: HttpRequest, permission: Permission, code: str) -> Study:
    return gate.fetch(request.user, permission, Study.objects.all(), code=code)


def get_participant(request: HttpRequest, permission: Permission, pk: int) -> Participant:
    rows = Participant.objects.select_related("study", "identity", "consent", "cohort")
    return gate.fetch(request.user, permission, rows, pk=pk)


def get_part(request: HttpRequest, permission: Permission, model: type[M], pk: int) -> M:
    """A visit, session, label or note, with its participant."""
    rows = model._default_manager.select_related("participant__study")
    return gate.fetch(request.user, permission, rows, pk=pk)


def about(participant: Participant) -> dict[str, Any]:
    """The frame of a page that leads back to a participant."""
    return {
        "study": participant.study,
        "section": "Participants",
        "back": reverse("staff:participant", args=[participant.pk]),
        "back_label": participant.code,
        "whose": participant,
    }


def within(study: Study, route: str, section: str) -> dict[str, Any]:
    """The frame of a page that leads back to a section of a study."""
    back = reverse(route, args=[study.code])
    return {"study": study, "section": section, "back": back, "back_label": section}


def may(request: HttpRequest, study: Study) -> dict[str, bool]:
    """For a template, to leave out what would be refused: `{% if may.erase %}`."""
    return dict.fromkeys(gate.permissions(request.user, study.pk), True)


def paged(request: HttpRequest, rows: QuerySet[Any], count: int | None = None) -> Page[Any]:
    paginator = Paginator(rows, PAGE_SIZE)
    if count is not None:
        paginator.count = count
    return paginator.get_page(request.GET.get("page"))


def form_page(
    request: HttpRequest,
    make: Callable[..., F],
    act: Callable[[F], object],
    *,
    initial: dict[str, Any] | None = None,
    done: str = "",
    template: str = "staff/form.html",
    **context: Any,
) -> HttpResponse:
    """Show a form, and pass it to `act` once valid. What the service refuses shows on the form.

    Unless `act` returns a response, the browser then goes to `back`.
    """
    submitted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = make(*submitted, initial=initial)
    if form.is_valid():
        try:
            outcome = act(form)
        except ValidationError as refusal:
            by_field = getattr(refusal, "error_dict", None) or {"": refusal.error_list}
            for name, errors in by_field.items():
                form.add_error(name if name in form.fields else None, errors)
        else:
            if done:
                messages.success(request, done)
            return outcome if isinstance(outcome, HttpResponse) else redirect(context["back"])
    return render(request, template, {"form": form, **context})


def attempt(
    request: HttpRequest, act: Callable[[], object], *, done: str, back: str
) -> HttpResponse:
    """For a button with no form of its own."""
    try:
        act()
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
    else:
        messages.success(request, done)
    return redirect(back)


def return_to(request: HttpRequest) -> dict[str, Any]:
    """Someone who is working down the worklist goes back to their place in it."""
    place = request.GET.get("next", "")
    if place.startswith("/") and url_has_allowed_host_and_scheme(place, allowed_hosts=None):
        return {"back": place, "back_label": "Worklist"}
    return {}
