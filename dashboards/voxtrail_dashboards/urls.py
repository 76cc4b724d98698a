from django.urls import include, path, re_path

from voxtrail_dashboards import app
from voxtrail_dashboards.views import cohort, evidence, models, participant, recordings, review

app_name = "dashboard"

_study = [
    path("", cohort.cohort, name="cohort"),
    path("review/", review.queue, name="review"),
    path("models/", models.overview, name="models"),
    path("models/<int:number>/activate/", models.activate, name="activate"),
    path("models/import/", models.bring_in, name="bring_in"),
    path("models/recompute/", models.recompute, name="recompute"),
    path("references/new/", models.freeze, name="freeze"),
    path("references/<int:number>/activate/", models.use_reference, name="use_reference"),
]
_participant = [
    path("", participant.trajectory, name="participant"),
    path("saliency/", participant.saliency, name="saliency"),
    path("change/", participant.change, name="change"),
    path("answers/", evidence.latest, name="answers"),
    path("note/", participant.note, name="note"),
    path("report.pdf", participant.report, name="report"),
    path("progress/", participant.progress, name="progress"),
]
# Dash's own pages and tools are out of reach.
_RENDERER_NEEDS = r"^(?P<path>_dash-(?:layout|dependencies|update-component|component-suites/.+))$"

urlpatterns = [
    path("", cohort.home, name="home"),
    path("studies/<slug:code>/", include(_study)),
    path("participants/<int:pk>/", include(_participant)),
    path("sessions/<int:pk>/", evidence.session, name="session"),
    path("sessions/<int:pk>/items/<int:item>/", evidence.answer, name="answer"),
    path("recordings/<int:pk>/", recordings.recording, name="recording"),
    path("alerts/<int:pk>/", review.alert, name="alert"),
    path("models/<int:pk>/", models.version, name="model"),
    path("models/<int:pk>/progress/", models.progress, name="training"),
    path("models/<int:pk>/download/", models.download, name="download"),
    path(app.ROUTE, include([re_path(_RENDERER_NEEDS, app.serve, name="dash")])),
]
