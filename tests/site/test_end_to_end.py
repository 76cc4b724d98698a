"""The main job: signed Alexa requests over HTTP, through a worker, to the dashboard in Chromium."""

from contextlib import ExitStack
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.support import servers
from tests.support.installation import installation
from tests.support.interviews import faultless
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview import Event, State, step
from voxtrail_analytics.battery.interview.respondent import Respondent

pytestmark = [pytest.mark.browser, pytest.mark.models]


@pytest.fixture(params=["embedded", "postgresql-redis"])
def site(request, tmp_path):
    with ExitStack() as stack:
        settings = {}
        if request.param != "embedded":
            settings["DATABASE_URL"] = stack.enter_context(servers.postgresql())
            settings["BROKER_URL"] = stack.enter_context(servers.redis())
        yield stack.enter_context(installation(tmp_path, **settings))


def take_interview(echo, form, instead):
    """A copy of the state machine says which question has been asked, as a listener would know."""
    battery, now = default_battery(), datetime.now(ZoneInfo("America/New_York"))
    respond = Respondent(faultless(battery, form, now, instead), now)
    asked = step(battery, State(form=form), Event.opened(now))
    while event := respond(asked):
        heard = echo.say(event.text)
        asked = step(battery, asked.state, Event.said(event.text, datetime.now(now.tzinfo)))
    return heard


def test_an_alexa_interview_becomes_a_trajectory_on_the_dashboard(site, page):
    echo = site.echo()
    echo.open()
    assert "Am I speaking" in echo.say(site.link_code).text
    assert "practice" in echo.say("yes").text
    echo.say("no")
    last = take_interview(echo, site.form, {7: "93 86 80 73 66", 12: "next question"})
    assert "I don't give results" in last.text

    site.log_in(page)
    address = f"{site.url}/dashboard/participants/{site.participant}/"
    servers.wait_for(lambda: "sets the baseline" in page.request.get(address).text(), "the worker")
    page.goto(address)
    expect(page.locator(".js-plotly-plot .scatterlayer .point").first).to_be_visible(timeout=60_000)
    page.goto(f"{address}saliency/")
    expect(page.locator(".js-plotly-plot").first).to_be_visible(timeout=60_000)

    page.goto(f"{site.url}/dashboard/sessions/1/")
    expect(page.locator("#item-7")).to_contain_text("4 of 5")
    expect(page.locator("#item-12")).to_contain_text("Skipped")
    expect(page.locator("#item-14")).to_contain_text("10 of 10")
