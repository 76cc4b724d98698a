"""What libraries and exceptions would put in a log is kept out of it."""

import json
import logging

import pytest
from django.test import Client
from django.urls import path

from voxtrail_site.logs import JsonFormatter, PlainFormatter

SECRET = "Zebedee"


def failing(request, secret):
    try:
        raise KeyError(secret)
    except KeyError as error:
        raise ValueError(f"{secret} said 93 86") from error


failing.login_required = False
urlpatterns = [path("go/<str:secret>/", failing)]


def record(name, message, *values):
    return logging.LogRecord(name, logging.ERROR, __file__, 1, message, values, None)


@pytest.mark.urls(__name__)
def test_a_crash_is_logged_by_route_place_and_id(db, caplog):
    caplog.handler.setFormatter(JsonFormatter())
    caplog.set_level(logging.INFO, "voxtrail")
    client = Client(raise_request_exception=False)
    response = client.get(f"/go/{SECRET}/?name={SECRET}", headers={"X-Request-ID": SECRET})

    assert SECRET not in caplog.text
    crash, request = map(json.loads, caplog.text.splitlines())
    assert (crash["message"], crash["exception"]) == ("Internal Server Error", "ValueError")
    assert "in failing" in crash["traceback"].partition("\nKeyError\n")[0]
    assert (request["route"], request["status"]) == ("/go/<str:secret>/", 500)
    assert crash["request_id"] == request["request_id"] == response["X-Request-ID"]


@pytest.mark.parametrize("formatter", [JsonFormatter(), PlainFormatter()])
@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (("Error handling request %s", f"/go/{SECRET}/"), "Error handling request [withheld]"),
        ((f"Exception on /go/{SECRET}/ [POST]",), "Exception on [withheld] [POST]"),
        ((f"Refused {SECRET}@example.org",), "Refused [withheld]"),
        ((f"Invalid header: 'Cookie {SECRET}'",), "Invalid header: [withheld]"),
        (("Worker %s died of %r", 41, OSError(SECRET)), "Worker 41 died of 'OSError'"),
        (("Task raised %(exc)s", {"exc": SECRET}), "Task raised [withheld]"),
        (("GET http://%s failed", SECRET), "GET [withheld] failed"),
        ((ValueError(SECRET),), "ValueError"),
    ],
)
def test_a_library_s_message_keeps_its_words_and_numbers(formatter, given, kept):
    line = formatter.format(record("gunicorn.error", *given))
    assert (kept in line, SECRET in line) == (True, False)
