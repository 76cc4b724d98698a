"""Every route in the URL map, tried as every role, as an outsider and as nobody.

A new route fails the first test until a table below says who it is for.
"""

import re
from typing import NamedTuple
from uuid import uuid4

import pytest
from django.test import Client
from django.urls import reverse

from tests.support import factories
from tests.support.api import SECRET, Api, furnished, shared, undone
from tests.support.routes import fill, routes
from tests.support.staff import confirmed
from voxtrail.studies.roles import Role

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("routes")]

M, C, D, A, R, U = Role  # manager, coordinator, clinician, assessor, researcher, custodian
ALL = {*Role}

# Who may use each page, what its path names, and its namespace followed by its names.
PAGES = [
    (ALL, "study", "staff: study new-token"),
    ({M}, "study", "staff: settings edit-settings battery download-battery add-cohort"),
    ({M}, "study", "staff: add-variable members invite audit download-audit"),
    ({M}, "study members", "staff: roles"),
    ({M}, "cohorts", "staff: rename-cohort remove-cohort"),
    ({M}, "variables", "staff: edit-variable remove-variable"),
    ({M}, "invitations", "staff: resend-invitation revoke-invitation"),
    ({M}, "tokens", "staff: revoke-token"),
    ({C, D, A}, "study", "staff: participants"),
    ({C, D}, "study", "staff: worklist"),
    ({C}, "study", "staff: enrol"),
    ({C, D, A}, "participants", "staff: participant add-label"),
    ({C, D}, "participants", "staff: add-note"),
    ({C}, "participants", "staff: edit-participant consent exit reinstate sheet unlink"),
    ({C, D, A}, "labels", "staff: correct-label remove-label"),
    ({C, D}, "notes", "staff: remove-note"),
    ({C}, "visits", "staff: reschedule redo remind"),
    ({C}, "sessions", "staff: void restore reassign"),
    ({C, D, A}, "study", "exchange: imports"),
    ({C}, "imports", "exchange: import confirm-import cancel-import"),
    ({R, U}, "study", "exchange: exports freeze"),
    ({R, U}, "exports", "exchange: export download delete-export"),
    ({M}, "study", "exchange: retention delete-study"),
    ({C}, "participants", "exchange: erase"),
    ({C}, "participants", "browser: new-link revoke-links script upload"),
    ({C, D}, "study", "dashboard: cohort review"),
    ({C, D}, "participants", "dashboard: participant saliency change answers report progress"),
    ({D}, "participants", "dashboard: note"),
    ({C, D}, "sessions", "dashboard: session"),
    ({C, D}, "sessions one", "dashboard: answer"),
    ({C, D}, "recordings", "dashboard: recording"),
    ({C, D}, "alerts", "dashboard: alert"),
    ({R}, "study", "dashboard: models bring_in recompute freeze"),
    ({R}, "study one", "dashboard: activate use_reference"),
    ({R}, "models", "dashboard: model training download"),
]
# Fewer may act than may look: on somebody else's note, and on an alert about cognition.
POSTING = {"staff:remove-note": {C}, "dashboard:alert": {D}}
# No role in a study opens these.
FOR_ADMINISTRATORS = [
    (set(), "", "staff: administration activity new-study test-mail work retry-jobs"),
    (set(), "study", "staff: appoint-manager"),
    (set(), "members", "staff: account reset-factor password-link"),
]
# For anyone who has signed in. Dash's callbacks are tried in tests/dashboards/test_gate.py.
PERSONAL = """staff:home staff:studies staff:tokens dashboard:home dashboard:dash
    account_reauthenticate account_change_password account_set_password mfa_index
    mfa_reauthenticate mfa_activate_totp mfa_deactivate_totp mfa_view_recovery_codes
    mfa_generate_recovery_codes mfa_download_recovery_codes"""
PUBLIC = """alexa alexa-quiet api:root api:docs api:schema api:unknown mfa_authenticate
    account_login account_logout account_inactive account_reset_password
    account_reset_password_done account_reset_password_from_key
    account_reset_password_from_key_done"""
# Opened by a secret in the path, and by no role. A personal link's are known by their prefix.
BY_SECRET = "staff:setup staff:invitation"
PERSONAL_LINK = "go/<str:secret>/"

# For each of the API's resources, who may read it and who may change it; then the exceptions.
RESOURCES = [
    (ALL, {M}, "study cohorts variables"),
    (ALL, None, "adherence"),
    ({M}, {M}, "battery retention members invitations tokens"),
    ({M}, None, "audit"),
    ({C, D, A}, {C}, "participants identities consents visits"),
    ({C, D, A}, None, "devices"),
    ({C, D, A}, {C, D, A}, "labels"),
    ({C, D}, {C}, "sessions recordings notes"),
    ({C, D}, {D}, "corrections alerts"),
    ({C, D}, None, "worklists tasks answers results summaries"),
    ({R}, {R}, "models references"),
    ({R, U}, {R, U}, "exports freezes"),
    ({C}, {C}, "imports"),  # a roster
]
EXCEPTIONS = {
    "api:study-recompute": {R},
    "api:notes-list": {C, D},
    "api:imports-list": {C, D, A},
}
SAMPLES = {"seconds": 1, "turn_id": 1, "uidb36": "1", "path": "_dash-layout"}


class Attempt(NamedTuple):
    method: str
    path: str
    roles: set


def listed(table):
    for roles, subjects, names in table:
        namespace, *names = names.split()
        yield from ((namespace + name, roles, subjects.split()) for name in names)


def api_rules():
    """Each route with each of its methods, and who may call that."""
    rules = {name: (read, write) for read, write, names in RESOURCES for name in names.split()}
    for route in routes():
        resource = route.name.removeprefix("api:").split("-")[0]
        if route.name.startswith("api:") and resource in rules:
            for method in sorted(route.view.actions.keys() - {"head"}):
                roles = EXCEPTIONS.get(route.name) or rules[resource][method != "get"]
                assert roles, f"Who may {method} {route.name}?"
                yield route, resource, method, roles


def page_attempts(site, table):
    ids = site.ids | {"study": site.study.code, "one": 1}
    for name, roles, subjects in listed(table):
        path = reverse(name, args=[ids[subject] for subject in subjects])
        yield Attempt("get", path, roles)
        yield Attempt("post", path, POSTING.get(name, roles))


def api_attempts(site):
    for route, resource, method, roles in api_rules():
        args = [site.ids[resource]] if "<pk>" in route.pattern else []
        yield Attempt(
            method, reverse(route.name, args=args or ["due"] * (resource == "tasks")), roles
        )


def sample_path(route, secret="wrong"):
    return fill(route, SAMPLES | {"key": uuid4(), "secret": secret})


def attempt(client, method, path):
    # Whether someone may comment depends on the alert, and is asked once there is a comment.
    body = '{"text": "Seen"}' if path.endswith("/comment/") else ""
    with undone():
        return client.generic(method.upper(), path, body, "application/json")


def asks_to_sign_in(response):
    return response.get("Location", "").startswith(reverse("account_login"))


@pytest.fixture(scope="module")
def site(django_db_setup, django_db_blocker):
    with shared(furnished, django_db_blocker) as made:
        yield made


def test_every_route_is_classified():
    names = [name for name, *_ in listed(PAGES + FOR_ADMINISTRATORS)]
    names += f"{PERSONAL} {PUBLIC} {BY_SECRET}".split()
    names += {route.name for route, *_ in api_rules()}
    found = [route.name for route in routes() if not route.pattern.startswith(PERSONAL_LINK)]
    assert sorted(found) == sorted(names)


@pytest.mark.parametrize("role", Role)
def test_a_role_opens_its_own_pages_and_no_others(site, role):
    client = confirmed(factories.member(site.study, role))
    for method, path, roles in page_attempts(site, PAGES + FOR_ADMINISTRATORS):
        response = attempt(client, method, path)
        expected = (200, 302, 405) if role in roles else (403, 405)
        assert response.status_code in expected, (method, path)
        assert not asks_to_sign_in(response), path


@pytest.mark.parametrize("role", Role)
def test_a_role_calls_its_own_part_of_the_api_and_no_more(site, role):
    client = Api(site.study, role).client
    for method, path, roles in api_attempts(site):
        expected = (200, 201, 204, 400) if role in roles else (403,)
        assert attempt(client, method, path).status_code in expected, (method, path)


def test_a_token_does_no_more_than_its_scope_whatever_its_owner_may(site):
    client = Api(site.study, permissions=[]).client
    for method, path, roles in api_attempts(site):
        assert attempt(client, method, path).status_code == (200 if roles == ALL else 403), path


def test_an_administrator_opens_the_administration_and_no_study(site):
    user = factories.member(site.study)
    user.is_administrator = True
    user.save()
    client = confirmed(user)
    for method, path, roles in page_attempts(site, PAGES + FOR_ADMINISTRATORS):
        expected = (404, 405) if roles else (200, 302, 405)
        assert attempt(client, method, path).status_code in expected, path


def test_an_outsider_finds_no_page(site, outsider):
    client = confirmed(outsider)
    for method, path, roles in page_attempts(site, PAGES + FOR_ADMINISTRATORS):
        assert attempt(client, method, path).status_code in (404 if roles else 403, 405), path


def test_a_token_for_another_study_finds_nothing_even_if_its_owner_is_a_member(site):
    api = Api(factories.study())
    for role in (M, C, D, R):
        site.study.memberships.create(user=api.user, role=role)
    for method, path, _ in api_attempts(site):
        response = attempt(api.client, method, path)
        assert SECRET not in response.text, path
        if re.search(r"/\d+/", path):
            assert response.status_code == 404, (method, path)
        elif method == "get" and "results" in response.json():
            own = re.search("members|tokens|audit", path)
            assert own or response.json()["results"] == [], path


def test_nobody_gets_past_the_sign_in_page(site):
    paths = [sample_path(route) for route in routes() if route.name in PERSONAL.split()]
    pages = [*page_attempts(site, PAGES + FOR_ADMINISTRATORS)]
    for method, path, _ in pages + [Attempt("get", path, ALL) for path in paths]:
        response = attempt(Client(), method, path)
        # Dash's renderer would take the sign-in page for its data.
        assert response.status_code == 403 if "/dash/" in path else asks_to_sign_in(response), path


def test_the_api_takes_neither_nobody_nor_a_browsers_cookie(site):
    for client in (Client(), confirmed(factories.member(site.study, M, C, D, R))):
        for method, path, _ in api_attempts(site):
            assert attempt(client, method, path).status_code == 401, path


def test_what_is_open_to_all_shows_nothing_of_the_study(site, outsider):
    names = f"{PERSONAL} {PUBLIC} {BY_SECRET}".split()
    for client in (Client(), confirmed(outsider)):
        for path in (sample_path(route) for route in routes() if route.name in names):
            response = attempt(client, "get", path)
            assert response.status_code < 500, path
            assert SECRET.encode() not in response.getvalue(), path


@pytest.mark.parametrize("role", [*Role, None])
def test_no_role_stands_in_for_a_personal_link(site, role):
    client = confirmed(factories.member(site.study, role)) if role else Client()
    behind = [route for route in routes() if route.pattern.startswith(PERSONAL_LINK)]
    assert attempt(client, "get", sample_path(behind[0], site.link)).status_code == 200
    for route in behind:
        for method in ("get", "post"):
            status = attempt(client, method, sample_path(route)).status_code
            assert status in (403, 404, 405, 410), route.pattern
