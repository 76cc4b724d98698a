"""The URL map of a real installation."""

from django.urls import URLPattern, URLResolver, include, path

from voxtrail_site.health import healthz

# Everything but the Alexa endpoint, which the demo and the tests give roots of their own.
common: list[URLPattern | URLResolver] = [
    path("healthz", healthz, name="healthz"),
    path("accounts/", include("voxtrail.accounts.urls")),
    path("api/v1/", include("voxtrail.api.urls")),
    path("dashboard/", include("voxtrail_dashboards.urls")),
    path("", include("voxtrail_skills.browser.urls")),
    path("", include("voxtrail.exchange.urls")),
    path("", include("voxtrail.staff.urls")),
]

urlpatterns = [*common]
