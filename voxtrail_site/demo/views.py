"""The page where a visitor types what a participant would say."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from voxtrail.interviews.services.turns import MAX_CHARACTERS
from voxtrail.studies import gate
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Permission
from voxtrail_site.demo.study import CODE
from voxtrail_site.demo.visitor import Visitor, due_now, newcomer


@require_http_methods(["GET", "POST"])
def play(request: HttpRequest) -> HttpResponse:
    studies = Study.objects.filter(simulated=True)
    study = gate.fetch(request.user, Permission.VIEW_RESULTS, studies, code=CODE)
    kept = request.session.get("visitor")
    visitor = Visitor.model_validate(kept) if kept else None
    participant = study.participants.filter(pk=visitor.participant_id).first() if visitor else None
    visitor = visitor if participant else None

    if request.method == "POST":
        visitor = _act(request, study, visitor)
        request.session["visitor"] = visitor.model_dump(mode="json") if visitor else None
        return redirect("play")
    if visitor is None:
        return render(request, "demo/choose.html", {"study": study, "due": due_now(study)})
    context = {
        "study": study,
        "participant": participant,
        "visitor": visitor,
        "session": visitor.session(),
        "longest": MAX_CHARACTERS,
    }
    return render(request, "demo/play.html", context)


def _act(request: HttpRequest, study: Study, visitor: Visitor | None) -> Visitor | None:
    action = request.POST.get("action", "say")
    if action == "start":
        code = request.POST.get("code")
        chosen = next((each for each in due_now(study) if each.code == code), None)
        return Visitor.playing(chosen or newcomer(study))
    if visitor is None or action == "leave":
        return None
    if not visitor.listening:
        visitor.say(None)
    elif action == "finish":
        visitor.finish()
    else:
        visitor.say(request.POST.get("words", "").strip()[:MAX_CHARACTERS] or visitor.suggestion())
    return visitor
