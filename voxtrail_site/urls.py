"""The URL map of a real installation."""

from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path

from voxtrail_skills.alexa.amazon import AMAZON_ENDPOINTS
from voxtrail_skills.alexa.verifier import AmazonVerifier
from voxtrail_skills.alexa.views import alexa_urls

# Everything but the Alexa endpoint, which the demo and the tests give roots of their own.
common: list[URLPattern | URLResolver] = [
    path("accounts/", include("voxtrail.accounts.urls")),
    path("api/v1/", include("voxtrail.api.urls")),
    path("dashboard/", include("voxtrail_dashboards.urls")),
    path("", include("voxtrail_skills.browser.urls")),
    path("", include("voxtrail.exchange.urls")),
    path("", include("voxtrail.staff.urls")),
]

urlpatterns = [*alexa_urls(AmazonVerifier(settings.ALEXA_SKILL_ID), AMAZON_ENDPOINTS), *common]
