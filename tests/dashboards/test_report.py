from io import BytesIO

import pytest
from pypdf import PdfReader

from tests.support import dashboard, factories, results
from tests.support.dashboard import FAILING, url
from voxtrail.interviews.models import Alert
from voxtrail.studies.roles import Role
from voxtrail.studies.services.notes import add_note


def pages(client, person):
    reply = client.get(url("report", person.pk))
    assert reply["Content-Type"] == "application/pdf"
    read = PdfReader(BytesIO(reply.content)).pages
    return [" ".join(page.extract_text().split()) for page in read]


@pytest.mark.usefixtures("clinician")
def test_it_says_what_the_page_says(client, study):
    name = {"given_name": "Łucja <b>", "family_name": "Nguyễn & Петрова"}
    person = dashboard.declining(study, identity=name)
    first, *_ = pages(client, person)
    assert results.result(dashboard.latest(person)).assessment["summary"] in first
    assert "Łucja <b> Nguyễn & Петрова" in first
    assert "Research use only. Not a diagnosis." in first
    assert "Simulated" not in first


def test_a_long_record_keeps_to_two_pages(client, db):
    study = factories.study(simulated=True, visit_count=14, interval_days=30, window_days=7)
    clinician = factories.member(study, Role.CLINICIAN)
    client.force_login(clinician)
    person = dashboard.followed(study, *[{}] * 13, FAILING)
    session = dashboard.latest(person)
    results.label(session, 22)
    for _ in range(8):
        add_note(
            by=clinician,
            participant=person,
            kind="illness",
            on=person.enrolled_on,
            text="Wm " * 600,
        )
        person.alerts.create(
            kind=Alert.Kind.DISTRESS, message="Wm " * 160, raised_at=session.started_at
        )
    found = pages(client, person)
    assert len(found) == 2
    assert all("Simulated data" in page for page in found)
    assert "Sessions (12 of 14)" in " ".join(found)
