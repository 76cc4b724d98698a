from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.routers import DynamicRoute, Route, SimpleRouter

from voxtrail.api import schema
from voxtrail.api.resources import (
    audit,
    exchange,
    participants,
    records,
    results,
    sessions,
    staff,
    study,
    versions,
    worklist,
)

app_name = "api"

SINGLES = {
    "study": study.Studies,
    "battery": study.Batteries,
    "retention": study.Retentions,
    "adherence": worklist.Adherences,
    "worklists": worklist.Worklists,
}
COLLECTIONS = {
    "cohorts": study.Cohorts,
    "variables": study.Variables,
    "members": staff.Members,
    "invitations": staff.Invitations,
    "tokens": staff.Tokens,
    "participants": participants.Participants,
    "identities": participants.Identities,
    "devices": participants.Devices,
    "consents": records.Consents,
    "visits": records.Visits,
    "labels": records.Labels,
    "notes": records.Notes,
    "sessions": sessions.Sessions,
    "answers": sessions.Answers,
    "recordings": sessions.Recordings,
    "corrections": results.Corrections,
    "results": results.Results,
    "summaries": results.Summaries,
    "alerts": results.Alerts,
    "models": versions.Models,
    "references": versions.References,
    "imports": exchange.Imports,
    "exports": exchange.Exports,
    "freezes": exchange.Freezes,
    "audit": audit.Events,
}


class SingleRouter(SimpleRouter):
    routes = [
        Route(
            "^{prefix}/$", {"get": "retrieve", "patch": "partial_update"}, "{basename}", True, {}
        ),
        DynamicRoute("^{prefix}/{url_path}/$", "{basename}-{url_name}", True, {}),
    ]


@csrf_exempt
@login_not_required
def unknown(request: HttpRequest) -> JsonResponse:
    """In place of a page, and of the redirect to a final slash, which would drop a body."""
    detail = "There is no such path. Each ends in a slash, and /api/v1/docs/ lists them."
    return JsonResponse({"detail": detail, "fields": {}}, status=404)


singles, collections = SingleRouter(), SimpleRouter()
for router, resources in ((singles, SINGLES), (collections, COLLECTIONS)):
    for name, resource in resources.items():
        router.register(name, resource, name)

swagger = SpectacularSwaggerSplitView.as_view(
    url_name="api:schema", authentication_classes=[], throttle_classes=[]
)
docs = csp_update({"style-src": [UNSAFE_INLINE]})(swagger)  # its page holds a style sheet
urlpatterns = [
    path("", login_not_required(RedirectView.as_view(pattern_name="api:docs")), name="root"),
    path("docs/", docs, name="docs"),
    path("schema/", schema.schema, name="schema"),
    path("worklists/<slug:key>/", worklist.Tasks.as_view({"get": "list"}), name="tasks"),
    *singles.urls,
    *collections.urls,
    re_path("", unknown, name="unknown"),
]
