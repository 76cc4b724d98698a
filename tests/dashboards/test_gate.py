"""Every route and every callback is listed from the code, so a new one cannot go unchecked."""

import pytest
from django.test import Client
from django.urls import get_resolver

from tests.support import dashboard, factories
from tests.support.dashboard import callback, url
from voxtrail.results.models import Correction, ModelVersion
from voxtrail.studies.models import AuditEvent
from voxtrail.studies.roles import Role
from voxtrail_dashboards.app import app

FOR_RESEARCHERS = {"models", "model", "training", "download", "activate", "bring_in", "recompute"}
FOR_RESEARCHERS |= {"freeze", "use_reference"}


@pytest.fixture
def person(study):
    return dashboard.declining(study, code="SECRET-7")


@pytest.fixture
def version(study):
    return ModelVersion.objects.create(study=study, number=1)


@pytest.fixture
def routes(study, person, version):
    session = dashboard.latest(person)
    tabs = ["participant", "saliency", "change", "answers", "note", "report", "progress"]
    of_study = ["cohort", "review", "models", "bring_in", "recompute", "freeze"]
    arguments = {
        **dict.fromkeys(tabs, (person.pk,)),
        **dict.fromkeys(of_study, (study.code,)),
        **dict.fromkeys(["activate", "use_reference"], (study.code, 0)),
        **dict.fromkeys(["model", "training", "download"], (version.pk,)),
        "session": (session.pk,),
        "answer": (session.pk, 16),
        "recording": (dashboard.recorded(session).pk,),
        "alert": (person.alerts.first().pk,),
    }
    named = get_resolver().namespace_dict["dashboard"][1].reverse_dict
    assert {name for name in named if isinstance(name, str)} == {*arguments, "home", "dash"}
    return {name: url(name, *args) for name, args in arguments.items()}


@pytest.fixture
def subjects(study, person, version):
    found = {"cohort": study.code, "saliency": person.pk, "change": person.pk}
    found["evaluation"] = version.pk
    served = {output for output, entry in app.callback_map.items() if "callback" in entry}
    assert served == {f"{panel}.children" for panel in found}
    return found


def statuses(client, address):
    return {client.get(address).status_code, client.post(address).status_code} - {405}


def test_every_route_refuses_all_but_its_roles(client, study, routes, outsider):
    for address in routes.values():
        assert "login" in client.get(address).url
    client.force_login(outsider)
    for address in routes.values():
        assert statuses(client, address) == {404}, address
    for role, refused in [
        (Role.ASSESSOR, routes.keys()),
        (Role.RESEARCHER, routes.keys() - FOR_RESEARCHERS),
        (Role.CLINICIAN, FOR_RESEARCHERS),
    ]:
        client.force_login(factories.member(study, role))
        for name in refused:
            assert statuses(client, routes[name]) == {403}, (role, name)


def test_a_replayed_callback_gives_nothing_to_anyone_else(client, study, subjects, outsider):
    member = factories.member(study, Role.CLINICIAN, Role.RESEARCHER)
    assessor = factories.member(study, Role.ASSESSOR)
    for panel, subject in subjects.items():
        client.logout()
        assert callback(client, panel, subject).status_code == 403
        client.force_login(member)
        assert panel in callback(client, panel, subject).json()["response"]
        for nonsense in (None, "x", [subject], {"pk": subject}, 10**30):
            assert callback(client, panel, nonsense).status_code == 404
        for user, status in [(outsider, 404), (assessor, 403)]:
            client.force_login(user)
            reply = callback(client, panel, subject)
            assert (reply.status_code, reply.content) == (status, b"")


def test_a_callback_needs_the_csrf_token(study, clinician):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(clinician)
    assert callback(strict, "cohort", study.code).status_code == 403


@pytest.mark.parametrize("body", ["", "[]", "{}", '{"output": "nothing.children"}'])
def test_a_request_that_is_no_callback_is_refused(client, clinician, body):
    reply = client.post(url("dash", "_dash-update-component"), body, "application/json")
    assert reply.status_code == 400


def test_a_coordinator_reads_but_cannot_correct_or_sign_off(client, study, person, routes):
    client.force_login(factories.member(study, Role.COORDINATOR))
    assert "Correct this answer" not in client.get(routes["answer"]).text
    assert client.post(routes["answer"], {"score": 9, "reason": "x"}).status_code == 403
    assert client.post(routes["alert"], {"action": "close"}).status_code == 403
    assert not Correction.objects.exists()


def test_reading_and_hearing_are_audited(client, person, routes, clinician):
    for name in ("participant", "answer", "recording", "report", "alert"):
        client.get(routes[name])
    events = AuditEvent.objects.filter(actor=clinician.email, participant_id=person.pk)
    assert set(events.values_list("action", flat=True)) == {
        *("results.viewed", "session.viewed", "recording.heard", "report.downloaded"),
        "alert.viewed",
    }
