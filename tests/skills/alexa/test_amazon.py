import threading

import pytest

from tests.support.alexa import API_ENDPOINTS, start, talk
from voxtrail_skills.alexa import amazon as amazon_api

SKIP_ALL = dict.fromkeys(range(1, 19), "skip")


def finish(ada, amazon):
    echo = start(ada, api_endpoint=amazon.url)
    assert talk(echo, ada, instead=SKIP_ALL).text.endswith("Shall I remind you on this Echo?")
    amazon.calls.clear()
    return echo


@pytest.mark.parametrize(
    ("reply", "zone"),
    [
        ((200, b'"America/Chicago"'), "America/Chicago"),
        ((200, b'"Mars/Olympus"'), ""),
        ((200, b"<html>"), ""),
        ((204, b""), ""),
        ((403, b""), ""),
        ((429, b""), ""),
        ((302, b"", ("Location", "/elsewhere")), ""),
    ],
)
def test_the_devices_time_zone_is_kept_if_it_can_be_had(ada, amazon, reply, zone):
    amazon.replies["GET"] = reply
    start(ada, api_endpoint=amazon.url, device_id="a/b")
    assert amazon.calls == [("GET", "/v2/devices/a%2Fb/settings/System.timeZone", None)]
    assert ada.sessions.get().device_timezone == zone


def test_the_interview_does_not_wait_for_amazon(ada, amazon, monkeypatch):
    monkeypatch.setattr(amazon_api, "TIMEOUT_SECONDS", 0.05)
    released = threading.Event()
    amazon.replies["GET"] = lambda: (released.wait(10), (200, b'"America/Chicago"'))[1]
    start(ada, api_endpoint=amazon.url)
    released.set()
    assert ada.sessions.get().device_timezone == ""


def test_a_host_that_is_not_listed_is_never_called(ada, amazon):
    API_ENDPOINTS.clear()
    start(ada, api_endpoint=amazon.url)
    assert amazon.calls == []


def test_a_reminder_is_set_in_local_time_and_taken_back_on_withdrawal(ada, amazon):
    echo = finish(ada, amazon)
    assert "I'll remind you" in echo.say("yes").text
    [(_, path, reminder)] = amazon.calls
    assert path == "/v1/alerts/reminders"
    assert reminder["trigger"] == {
        "type": "SCHEDULED_ABSOLUTE",
        "scheduledTime": f"{ada.visits.get(number=2).due_on}T10:00:00",
        "timeZoneId": "America/New_York",
    }
    echo.open()
    for words in ("withdraw from the study", "yes", "yes"):
        echo.say(words)
    assert amazon.calls[-1][:2] == ("DELETE", "/v1/alerts/reminders/reminder-1")
    assert ada.devices.get().reminder == ""


@pytest.mark.parametrize(("status", "kept"), [("ACCEPTED", "reminder-1"), ("DENIED", "")])
def test_permission_is_asked_for_by_voice(ada, amazon, status, kept):
    echo, created = finish(ada, amazon), amazon.replies["POST"]
    amazon.replies["POST"] = (401, b"")
    [directive] = echo.say("yes").response["directives"]
    assert (directive["type"], directive["name"]) == ("Connections.SendRequest", "AskFor")
    amazon.replies["POST"] = created
    echo.send("Connections.Response", token=directive["token"], payload={"status": status})
    assert ada.devices.get().reminder == kept


def test_no_reminder_without_a_yes(ada, amazon):
    assert not finish(ada, amazon).say("no thank you").listening
    assert amazon.calls == []


def test_a_reminder_that_failed_is_not_promised(ada, amazon):
    amazon.replies["POST"] = (500, b"")
    assert "couldn't set" in finish(ada, amazon).say("yes").text
