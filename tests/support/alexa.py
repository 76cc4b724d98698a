"""The site with a skill that trusts a local authority: `pytest.mark.urls("tests.support.alexa")`.

Such a skill reaches simulated studies only.
"""

from django.test import Client
from django.utils import timezone

from tests.support.interviews import faultless
from voxtrail.interviews.models import Turn
from voxtrail.interviews.services.linking import issue_link_code
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import BatteryVersion
from voxtrail_analytics.battery.interview import Reply, State, Step
from voxtrail_analytics.battery.interview.respondent import Respondent
from voxtrail_site.urls import common
from voxtrail_skills.alexa.local import Echo, LocalAuthority
from voxtrail_skills.alexa.views import alexa_urls

AUTHORITY = LocalAuthority.create()
API_ENDPOINTS = set()  # a test adds its own loopback mock of Amazon's API

urlpatterns = [*alexa_urls(AUTHORITY.verifier(), API_ENDPOINTS), *common]


def new_echo(**options):
    client = Client(enforce_csrf_checks=True)

    def post(body, headers):
        response = client.post("/alexa/", body, "application/json", headers=headers)
        assert response.status_code == 200, response.content
        return response.content

    return Echo(post, AUTHORITY, **options)


def link(echo, participant):
    """Say a fresh code. The skill then asks who is speaking."""
    if "Am I speaking" in echo.open().text:
        echo.say("no")
    return echo.say(issue_link_code(by=OPERATOR, participant=participant).code)


def start(participant, **options):
    """An Echo on which the participant has just been asked whether they will go ahead."""
    echo = new_echo(**options)
    link(echo, participant)
    echo.open()
    echo.say("yes")
    return echo


def talk(echo, participant, *, until=None, instead=None):
    """Answer faultlessly until item `until` has been asked, or to the end. Gives the last reply."""
    heard = respondent = None
    while True:
        turn = Turn.objects.filter(session__participant=participant).latest("pk")
        session, reply = turn.session, Reply.model_validate(turn.reply)
        if respondent is None:
            battery, now = BatteryVersion.load(session.battery_id), timezone.now()
            battery = battery.practice if session.practice else battery
            answers = faultless(battery, session.form or None, participant.local_date(now), instead)
            respondent = Respondent(answers, now)
        event = respondent(Step(State.model_validate(session.state), reply, ()))
        if event is None or (until and reply.item == until):
            return heard
        heard = echo.say(event.text)
