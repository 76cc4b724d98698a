"""Limits on how often. Each attempt takes a `Site`, and uses up an allowance on it."""

from urllib.parse import urlencode

from allauth.account import app_settings as allauth
from django.conf import settings

from tests.support.limits import Attempt, Limit
from voxtrail.interviews.services.linking import TRIES_A_DEVICE, TRIES_IN_ALL
from voxtrail_skills.alexa.local import Echo
from voxtrail_skills.browser.views.door import REQUESTS_A_MINUTE

PERIODS = {"m": "a minute", "15m": "in 15 minutes", "h": "an hour"}
PERIODS |= {"minute": PERIODS["m"], "hour": PERIODS["h"]}
WHOSE = {"ip": "from an address", "key": "for an account", "user": "for each person"}
API = {
    scope: f"{rate}/user"
    for scope, rate in settings.REST_FRAMEWORK["DEFAULT_THROTTLE_RATES"].items()
}
PAGES = allauth.RATE_LIMITS


def worded(rates):
    parts = (rate.split("/") for rate in rates.split(","))
    return ", ".join(f"{most} {PERIODS[period]} {WHOSE[whose]}" for most, period, whose in parts)


def allowed(rates, index=0):
    return int(rates.split(",")[index].partition("/")[0])


def repeated(name, send, most, status=429, says="Too many"):
    """The first refusal. A count that begins afresh each minute may let twice the limit by."""

    def make(site):
        for number in range(2 * most + 1):
            if attempt.refused(outcome := send(site, number)):
                break
        return outcome

    attempt = Attempt(name, make, status, says)
    return attempt


def posted(path, address, fields):
    """Each from an address of its own, as the proxy would name it, so that no count is shared."""
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    headers["X-Forwarded-For"] = f"127.0.0.{address}"
    return lambda site, number: site.send(path, urlencode(fields(number)).encode(), headers)


def wrong(account):
    return {"login": f"{account}@example.org", "email": f"{account}@example.org", "password": "no"}


def wrong_code(site, device):
    outcomes = []

    def post(body, headers):
        outcomes.append(site.send("/alexa/", body, headers))
        return outcomes[-1].text

    echo = Echo(post, site.authority, user_id="one", device_id=device)
    echo.open()
    echo.say("1111 1111")
    return outcomes[-1]


LOGIN, RESET = "/accounts/login/", "/accounts/password/reset/"
LOCKED = {"status": 200, "says": "Too many failed"}
TRIED = {"status": 200, "says": "too many tries"}
THROTTLED = {"says": "throttled"}
RATES = [
    Limit(
        "Sign-ins",
        worded(PAGES["login"]),
        [repeated("address", posted(LOGIN, 2, lambda n: {}), allowed(PAGES["login"]))],
    ),
    Limit(
        "Wrong passwords",
        worded(rates := PAGES["login_failed"]),
        [
            repeated("address", posted(LOGIN, 3, wrong), allowed(rates), **LOCKED),
            repeated(
                "account", posted(LOGIN, 4, lambda n: wrong("a")), allowed(rates, 1), **LOCKED
            ),
        ],
    ),
    Limit(
        "Password resets",
        worded(rates := PAGES["reset_password"]),
        [
            repeated("address", posted(RESET, 5, wrong), allowed(rates)),
            repeated("account", posted(RESET, 6, lambda n: wrong("a")), allowed(rates, 1)),
        ],
    ),
    Limit(
        "Wrong link codes",
        f"{TRIES_A_DEVICE} an hour from an Echo, {TRIES_IN_ALL} in all",
        [
            repeated("Echo", lambda s, n: wrong_code(s, "one"), TRIES_A_DEVICE, **TRIED),
            repeated("in all", lambda s, n: wrong_code(s, str(n)), TRIES_IN_ALL, **TRIED),
        ],
    ),
    Limit(
        "Requests through a personal link",
        f"{REQUESTS_A_MINUTE} a minute",
        [repeated("link", lambda s, n: s.send(f"{s.recorder_link}clock"), REQUESTS_A_MINUTE)],
    ),
    Limit(
        "Uploads from pages",
        worded(rates := PAGES["upload"]),
        [repeated("person", lambda s, n: s.page("/studies/{study}/imports/"), allowed(rates))],
    ),
    Limit(
        "API requests for exports, freezes, invitations, models and references",
        worded(API["costly"]),
        [repeated("person", lambda s, n: s.api("freezes/"), allowed(API["costly"]), **THROTTLED)],
    ),
    Limit(
        "API requests",
        worded(API["requests"]),
        [repeated("person", lambda s, n: s.api("cohorts/"), allowed(API["requests"]), **THROTTLED)],
    ),
]
