"""The way in, and a study's cohort."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from voxtrail.interviews.models import Alert
from voxtrail.results.selectors import standings
from voxtrail.studies import gate
from voxtrail.studies.roles import Permission
from voxtrail_dashboards.panels import cohort as panel
from voxtrail_dashboards.panels.base import open_study
from voxtrail_dashboards.views.frame import page

_DOORS = {Permission.MANAGE_MODELS: "dashboard:models", Permission.VIEW_RESULTS: "dashboard:cohort"}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    doors = {
        study: reverse(route, args=[study.code])
        for permission, route in _DOORS.items()
        for study in gate.studies(request.user, permission)
    }
    if len(doors) == 1:
        return redirect(*doors.values())
    return page(request, "home", {"doors": doors})


@require_safe
def cohort(request: HttpRequest, code: str) -> HttpResponse:
    study = open_study(request, code)
    counts = standings(study)
    context = {
        "study": study,
        "people": sum(counts.values()),
        "tiles": [
            (key, name, sum(counts.get(standing, 0) for standing in kept))
            for key, (name, kept) in panel.STATUSES.items()
        ],
        "alerts": Alert.objects.filter(participant__study=study, status__in=Alert.LIVE).count(),
        "filters": panel.Filters(study, request.GET),
    }
    if not counts:
        return page(request, "cohort", context)
    table = panel.PANEL.layout(study.code, panel.draw(request, study, request.GET))
    return page(request, "cohort", context, table + panel.group_card(study))
