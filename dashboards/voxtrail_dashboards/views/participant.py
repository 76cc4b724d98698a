"""A participant's trajectory, saliency, change and report."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from voxtrail.results.selectors import History, backlog
from voxtrail.studies import audit, gate
from voxtrail.studies.models import Participant
from voxtrail.studies.roles import Permission
from voxtrail.studies.services.notes import add_note
from voxtrail_dashboards import series, trust
from voxtrail_dashboards.forms import NoteForm
from voxtrail_dashboards.panels import change as change_panel
from voxtrail_dashboards.panels import saliency as saliency_panel
from voxtrail_dashboards.panels import trajectory as trajectory_panel
from voxtrail_dashboards.panels.base import open_participant
from voxtrail_dashboards.panels.pairs import chosen_pair
from voxtrail_dashboards.verdict import verdict_on, without_a_model
from voxtrail_dashboards.views.frame import about, page, posted, refusals_on


@require_safe
def trajectory(request: HttpRequest, pk: int) -> HttpResponse:
    participant = open_participant(request, pk)
    context, history = about(request, participant), History(participant)
    sittings = {sitting.id: sitting for sitting in history.sittings}
    context |= {
        "verdict": verdict_on(history),
        "alerts": history.alerts,
        "labels": history.labels[::-1],
        "events": series.events(history)[::-1],
        "lacking": without_a_model(participant.study),
        "caution": trust.caution(history.model),
        "record": trust.record_on_state(history.model),
        "estimated": any(sitting.estimate for sitting in history.sittings),
        "sessions": [
            (session, participant.local_date(session.started_at), sittings.get(session.pk))
            for session in history.sessions
        ],
    }
    return page(request, "trajectory", context, trajectory_panel.draw(history))


@require_safe
def saliency(request: HttpRequest, pk: int) -> HttpResponse:
    panel = saliency_panel.PANEL
    history = panel.open(request, pk)
    context = about(request, history.participant)
    if not history.sittings:
        return page(request, "saliency", context)
    context |= _choices(request, history) | {
        "maps": {key: name for key, (name, _) in saliency_panel.MAPS.items()},
        "map": saliency_panel.chosen_map(history, request.GET),
    }
    layout = panel.layout(pk, panel.draw(request, history, request.GET))
    return page(request, "saliency", context, layout)


@require_safe
def change(request: HttpRequest, pk: int) -> HttpResponse:
    panel = change_panel.PANEL
    history = panel.open(request, pk)
    context = about(request, history.participant)
    if len(history.sittings) < 2:
        return page(request, "change", context)
    layout = panel.layout(pk, panel.draw(request, history, request.GET))
    return page(request, "change", context | _choices(request, history), layout)


def note(request: HttpRequest, pk: int) -> HttpResponse:
    participant = open_participant(request, pk)
    gate.require(request.user, Permission.REVIEW, participant.study_id)
    form = NoteForm(*posted(request), initial={"on": participant.local_date(timezone.now())})
    if form.is_valid():
        with refusals_on(form):
            add_note(by=request.user, participant=participant, **form.cleaned_data)
            messages.success(request, "The note is on the time axis.")
            return redirect("dashboard:participant", pk)
    return page(request, "note", about(request, participant) | {"form": form})


@require_safe
@never_cache
def report(request: HttpRequest, pk: int) -> HttpResponse:
    from voxtrail_dashboards.report import participant_report

    participant = open_participant(request, pk)
    head = about(request, participant)
    document = participant_report(
        History(participant), head["name"], head["facts"], current=not head["backlog"]
    )
    audit.record(request.user, "report.downloaded", participant)
    name = f"voxtrail-{slugify(participant.code)}-{timezone.localdate()}.pdf"
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(document, "application/pdf", headers={"Content-Disposition": disposition})


@require_safe
@never_cache
def progress(request: HttpRequest, pk: int) -> JsonResponse:
    participant = gate.fetch(
        request.user, Permission.VIEW_RESULTS, Participant.objects.all(), pk=pk
    )
    return JsonResponse({"pending": backlog(participant) == "pending"})


def _choices(request: HttpRequest, history: History) -> dict[str, Any]:
    earlier, later = chosen_pair(history, request.GET)
    return {"sittings": history.sittings, "pair": {"earlier": earlier.id, "later": later.id}}
