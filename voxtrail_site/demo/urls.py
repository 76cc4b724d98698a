"""The product's URL map, with a skill that trusts the demo's own authority and not Amazon."""

from django.urls import path

from voxtrail_site.demo import views
from voxtrail_site.demo.visitor import authority
from voxtrail_site.urls import common
from voxtrail_skills.alexa.views import alexa_urls

urlpatterns = [path("play/", views.play, name="play"), *alexa_urls(authority().verifier()), *common]
