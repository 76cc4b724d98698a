"""The answers behind the figures, and their correction."""

from typing import Any, cast

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from voxtrail.accounts.models import User
from voxtrail.interviews.models import Session
from voxtrail.results.models import ModelVersion
from voxtrail.results.selectors import History, most_pressing_first
from voxtrail.results.services.corrections import correct_answer
from voxtrail.studies import audit, gate
from voxtrail.studies.models import BatteryVersion
from voxtrail.studies.roles import Permission
from voxtrail_dashboards.evidence import Evidence, evidence_in
from voxtrail_dashboards.forms import CorrectionForm
from voxtrail_dashboards.panels.base import open_participant
from voxtrail_dashboards.views.frame import about, page, posted, refusals_on


@require_safe
def latest(request: HttpRequest, pk: int) -> HttpResponse:
    participant = open_participant(request, pk)
    sessions = participant.sessions.order_by("practice", "-started_at")
    if found := sessions.filter(voided_at__isnull=True).values_list("pk", flat=True).first():
        return redirect("dashboard:session", found)
    return page(request, "answers", about(request, participant))


@require_safe
def session(request: HttpRequest, pk: int) -> HttpResponse:
    found, context = _open(request, pk)
    answers = evidence_in(pk)
    asked = request.GET.get("items", "").split(",")
    chosen = [answer for answer in answers if str(answer.item.number) in asked]
    model_id = context["sitting"] and context["sitting"].result.model_id
    context |= {
        "battery": BatteryVersion.load(found.battery_id),
        "model": ModelVersion.objects.only("number").filter(pk=model_id).first(),
        "answers": chosen or answers,
        "filtered": bool(chosen),
        "alerts": most_pressing_first(found.alerts.all()),
    }
    return page(request, "session", context)


def answer(request: HttpRequest, pk: int, item: int) -> HttpResponse:
    found, context = _open(request, pk)
    answers = {each.item.number: each for each in evidence_in(pk)}
    if item not in answers:
        raise Http404
    form = CorrectionForm(*posted(request), initial=_as_it_stands(answers[item]))
    if form.is_valid():
        fields = form.cleaned_data
        if fields["transcript"] == form.initial["transcript"]:
            # Untouched words are no correction: the turns keep their times and parts.
            earlier = answers[item].corrections
            fields["transcript"] = earlier[-1].transcript if earlier else ""
        with refusals_on(form):
            correct_answer(by=cast(User, request.user), session=found, item=item, **fields)
            messages.success(request, "The correction is saved.")
            return redirect(request.path)
    over_time = [(sitting, sitting.scores.get(item)) for sitting in context["sittings"]]
    best = max((score or 1 for _, score in over_time), default=1)
    # A study's own battery may leave items out, or change their order.
    asked, place = [None, *answers.values(), None], list(answers).index(item)
    context |= {
        "answer": answers[item],
        "form": form,
        "before": asked[place],
        "after": asked[place + 2],
        "over_time": over_time,
        "highest": answers[item].item.maximum or best,
    }
    return page(request, "answer", context)


def _open(request: HttpRequest, pk: int) -> tuple[Session, dict[str, Any]]:
    rows = Session.objects.select_related("participant__study", "participant__identity", "visit")
    found = gate.fetch(request.user, Permission.VIEW_RESULTS, rows.defer("state"), pk=pk)
    audit.record(request.user, "session.viewed", found.participant, session=pk)
    context, history = about(request, found.participant), History(found.participant)
    return found, context | {
        "session": found,
        "on": found.participant.local_date(found.started_at),
        "sitting": history.find(pk),
        "sittings": history.sittings,
    }


def _as_it_stands(evidence: Evidence) -> dict[str, Any]:
    initial: dict[str, Any] = {"transcript": evidence.text}
    for correction in evidence.corrections[-1:]:
        initial |= {"score": correction.score, "invalid": correction.invalid}
        initial["transcript"] = correction.transcript or evidence.text
    return initial
