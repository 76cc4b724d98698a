"""What holds for every route in the URL map: headers, CSRF, and secrets that are kept nowhere."""

import io
import logging
import runpy
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.urls import reverse

from tests.site.test_routes import (
    FOR_ADMINISTRATORS,
    PAGES,
    PERSONAL_LINK,
    api_attempts,
    api_rules,
    attempt,
    listed,
    page_attempts,
    routes,
    sample_path,
)
from tests.support import factories
from tests.support.api import SEEING, Api, furnished, shared, token_for
from tests.support.browser import chromium
from tests.support.staff import confirmed
from voxtrail.accounts.services import password_link
from voxtrail.interviews.services import linking, links
from voxtrail.studies.services import members
from voxtrail_site.settings import core

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("security")]

STRICT = {
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "media-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
}
INLINE_STYLES = {"style-src 'self'", "style-src 'self' 'unsafe-inline'"}
HTTPS = {"Host": "voxtrail.test", "X-Forwarded-Proto": "https"}


def paths(site):
    """One for each route."""
    known = {name for name, *_ in listed(PAGES + FOR_ADMINISTRATORS)}
    known |= {route.name for route, *_ in api_rules()}
    attempts = [*page_attempts(site, PAGES + FOR_ADMINISTRATORS), *api_attempts(site)]
    rest = [sample_path(route, site.link) for route in routes() if route.name not in known]
    return sorted({*(path for _, path, _ in attempts), *rest})


@pytest.fixture(scope="module")
def site(django_db_setup, django_db_blocker):
    with shared(furnished, django_db_blocker) as made:
        yield made


@pytest.fixture
def staff(site):
    user = factories.member(site.study, *SEEING)
    user.is_administrator = True
    user.save()
    return confirmed(user)


@pytest.fixture
def production(settings, monkeypatch):
    monkeypatch.setattr(core, "SITE_URL", "https://voxtrail.test")
    for name, value in runpy.run_path(Path(core.__file__).with_name("security.py")).items():
        if name.isupper():
            setattr(settings, name, value)
    settings.ALLOWED_HOSTS = ["voxtrail.test"]


def test_every_response_has_the_policies_and_is_kept_by_no_cache(site, staff):
    script = Api(site.study).client
    for path in [*paths(site), "/no/such/page/"]:
        for client in (Client(), script if path.startswith("/api/") else staff):
            response = attempt(client, "get", path)
            draws = b"_dash-renderer" in response.getvalue() or path == reverse("api:docs")
            policy = set(response["Content-Security-Policy"].split("; "))
            assert policy == (STRICT ^ INLINE_STYLES if draws else STRICT), path
            listens = path == f"/go/{site.link}/"
            assert f"microphone=({'self' * listens})" in response["Permissions-Policy"], path
            assert response["Referrer-Policy"] in ("strict-origin", "no-referrer"), path
            assert response["X-Content-Type-Options"] == "nosniff", path
            assert "no-store" in response["Cache-Control"] or "/quiet/" in path, path


@pytest.mark.parametrize("path", ["/static/staff/logo.svg", "/healthz"])
def test_so_has_what_is_outside_the_url_map(client, path):
    assert set(client.get(path)["Content-Security-Policy"].split("; ")) == STRICT


def test_only_routes_that_take_no_cookie_are_exempt_from_the_csrf_check(site, staff):
    for route in routes():
        if getattr(route.view, "csrf_exempt", False):
            assert route.pattern.startswith(("api/v1/", "alexa/", PERSONAL_LINK)), route.pattern

    forger = Client(enforce_csrf_checks=True)
    forger.cookies = staff.cookies
    for path in paths(site):
        if not path.startswith(("/api/v1/", "/alexa/", "/go/")):
            for method in ("post", "delete"):
                response = attempt(forger, method, path)
                assert (response.status_code, "had expired" in response.text) == (403, True), path


def test_over_https_cookies_are_secure_and_forms_are_ours_alone(site, production):
    user = factories.member(site.study)
    client, login = Client(enforce_csrf_checks=True, headers=HTTPS), reverse("account_login")
    page = client.get(login)
    assert page["Strict-Transport-Security"] == "max-age=31536000; includeSubDomains"
    fields = {"login": user.email, "password": factories.PASSWORD}
    fields["csrfmiddlewaretoken"] = page.cookies["__Host-csrftoken"].value
    assert client.post(login, fields, headers={"Origin": "https://other.test"}).status_code == 403
    assert (
        client.post(login, fields, headers={"Origin": "https://voxtrail.test"}).status_code == 302
    )
    assert client.cookies["__Host-sessionid"]["httponly"]
    for cookie in (client.cookies[f"__Host-{name}"] for name in ("sessionid", "csrftoken")):
        assert (cookie["secure"], cookie["samesite"], cookie["path"]) == (True, "Lax", "/")
    plain = Client(headers={"Host": "voxtrail.test"}).get(login)
    assert plain["Location"] == f"https://voxtrail.test{login}"


def test_djangos_own_checks_for_deployment_pass(production):
    call_command("check", deploy=True, fail_level="WARNING", stdout=io.StringIO())


def test_no_secret_is_stored_or_logged_even_when_a_request_fails(participant, monkeypatch):
    study = participant.study
    by = factories.member(study, *SEEING)
    link = links.issue_link(by=by, visit=participant.visits.first(), channel="browser")
    code = linking.issue_link_code(by=by, participant=participant).code.replace(" ", "")
    invitation = members.invite(by=by, study=study, email="new@example.org", roles=["assessor"])
    token, reset = token_for(by, study), password_link(by)
    secrets = [code, invitation, token, link.split("/")[-2], reset.split("-")[-1].strip("/")]
    secrets.append(secrets[3].replace("-", ""))

    def fail(*arguments, **_):
        raise RuntimeError(secrets)

    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {token}"})
    used = [link, reset, reverse("staff:invitation", args=[invitation]), "/api/v1/study/"]
    assert [client.get(path, follow=True).status_code for path in used] == [200] * 4
    device = linking.Device.named("account", "device", real=True)
    assert linking.link_device(device=device, code=code, at=participant.consent.recorded_at)
    [handler] = (each for each in logging.root.handlers if each.name == "stderr")
    monkeypatch.setattr(handler, "stream", log := io.StringIO())
    for path in used:
        assert Client(enforce_csrf_checks=True).post(path).status_code in (401, 403)
    with connection.execute_wrapper(fail):
        assert [client.get(path).status_code for path in used] == [500] * 4

    assert log.getvalue().count("RuntimeError") >= 4
    kept = log.getvalue() + "\n".join(connection.connection.iterdump())
    assert [secret for secret in secrets if secret in kept] == []


@pytest.mark.browser
def test_the_browser_enforces_the_policy_and_our_fixture_notices():
    def visit():
        with chromium() as browser:
            page = browser.new_page()
            headers = {"Content-Security-Policy": Client().get("/livez")["Content-Security-Policy"]}
            html = "<title>Safe</title><script>document.title = 'Ran'</script>"
            page.route(
                "**",
                lambda route: route.fulfill(body=html, content_type="text/html", headers=headers),
            )
            page.goto("http://127.0.0.1/")
            while not browser.violations and page.title() == "Safe":
                page.wait_for_timeout(20)

    with pytest.raises(AssertionError, match="script-src-elem stopped inline"):
        visit()
