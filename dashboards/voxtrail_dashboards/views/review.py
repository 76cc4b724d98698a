"""The queue of alerts and ambiguous answers."""

from typing import cast

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from voxtrail.accounts.models import User
from voxtrail.interviews.models import Alert
from voxtrail.results.selectors import most_pressing_first
from voxtrail.results.services import review
from voxtrail.studies import audit, gate
from voxtrail.studies.roles import Permission
from voxtrail_dashboards.evidence import evidence_in
from voxtrail_dashboards.forms import AlertForm
from voxtrail_dashboards.panels.base import open_study
from voxtrail_dashboards.views.frame import about, page, posted, refusals_on
from voxtrail_dashboards.wording import URGENT

PAGE_SIZE = 25


@require_safe
def queue(request: HttpRequest, code: str) -> HttpResponse:
    study = open_study(request, code)
    settled, kind = "settled" in request.GET, request.GET.get("kind", "")
    alerts = Alert.objects.filter(participant__study=study)
    person = None
    if "participant" in request.GET:
        people = study.participants.all()
        person = gate.fetch(
            request.user, Permission.VIEW_RESULTS, people, pk=request.GET["participant"]
        )
        alerts = alerts.filter(participant=person)
    if settled:
        alerts = alerts.exclude(status__in=Alert.LIVE).order_by("-pk")
    else:
        alerts = most_pressing_first(alerts.filter(status__in=Alert.LIVE))
    counts = dict(alerts.order_by().values_list("kind").annotate(Count("pk")))
    if kind in Alert.Kind.values:
        alerts = alerts.filter(kind=kind)
    pages = Paginator(alerts.select_related("participant", "closed_by"), PAGE_SIZE)
    context = {
        "study": study,
        "section": "Review",
        "settled": settled,
        "kind": kind,
        "person": person,
        "total": sum(counts.values()),
        "kinds": [(each, counts[each]) for each in Alert.Kind if each in counts],
        "page": pages.get_page(request.GET.get("page")),
    }
    return page(request, "queue", context)


def alert(request: HttpRequest, pk: int) -> HttpResponse:
    rows = Alert.objects.select_related("participant__study", "session__visit", "closed_by")
    found = gate.fetch(request.user, Permission.VIEW_RESULTS, rows, pk=pk)
    form = AlertForm(*posted(request))
    if form.is_valid():
        with refusals_on(form):
            return _act(request, found, form.cleaned_data["text"])
    audit.record(request.user, "alert.viewed", found.participant, alert=pk)
    context = about(request, found.participant)
    items = [found.item] if found.item else found.values.get("items", [])
    answers = evidence_in(found.session_id) if found.session_id and items else []
    context |= {
        "section": "Review",
        "alert": found,
        "live": found.status in Alert.LIVE,
        "urgent": found.kind in URGENT,
        "session": found.session,
        "answers": [answer for answer in answers if answer.item.number in items],
        "comments": found.comments.select_related("author"),
        "may_act": review.may_review(found, context["held"]),
        "form": form,
    }
    return page(request, "alert", context)


@transaction.atomic
def _act(request: HttpRequest, found: Alert, text: str) -> HttpResponse:
    by, action = cast(User, request.user), request.POST.get("action")
    if action == "close":
        if request.POST.get("seen", found.message).split() != found.message.split():
            raise ValidationError("This alert changed while you had it open. Please read it again.")
        review.close(by=by, alert=found, text=text)
        messages.success(request, f"Closed: {found}, for {found.participant}.")
        return redirect("dashboard:review", found.participant.study.code)
    if action == "acknowledge":
        review.acknowledge(by=by, alert=found)
    if text or action != "acknowledge":
        review.comment(by=by, alert=found, text=text)
    return redirect(request.path)
