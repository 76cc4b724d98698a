"""A client for the API, and a study with one of everything."""

from contextlib import contextmanager
from types import SimpleNamespace

from django.db import transaction
from django.test import Client

from tests.support import dashboard, factories
from tests.support.exchange import upload
from voxtrail.exchange.exports import services as exports
from voxtrail.exchange.imports.services import start_import
from voxtrail.interviews.services import linking, links
from voxtrail.results.models import Analysis, ModelVersion, Reference
from voxtrail.results.services import review
from voxtrail.results.services.corrections import correct_answer
from voxtrail.studies import gate
from voxtrail.studies.models import AuditEvent
from voxtrail.studies.roles import Role
from voxtrail.studies.services import labels, members, notes, studies, tokens
from voxtrail_analytics.longitudinal.reliable import borrowed_reference

SECRET = "Zebedee"  # in the name of everything in a furnished study
SEEING = [role for role in Role if role != Role.ASSESSOR]


def token_for(user, study, permissions=None):
    held = gate.permissions(user, study.pk) if permissions is None else permissions
    return tokens.create_token(by=user, study=study, name="A script", permissions=held)


class Api:
    """Each call asserts its status, and gives the JSON, or else the bytes."""

    def __init__(self, study, *roles, permissions=None):
        self.user = factories.member(study, *roles or SEEING)
        self.token = token_for(self.user, study, permissions)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def get(self, path, status=200, /, **query):
        return _read(self.client.get(f"/api/v1/{path}/", query), status)

    def rows(self, path, **query):
        return self.get(path, **query)["results"]

    def post(self, path, status=200, /, **body):
        return _read(self.client.post(f"/api/v1/{path}/", body, "application/json"), status)

    def send(self, path, status=201, /, **form):
        return _read(self.client.post(f"/api/v1/{path}/", form), status)

    def patch(self, path, status=200, /, **body):
        return _read(self.client.patch(f"/api/v1/{path}/", body, "application/json"), status)

    def delete(self, path, status=204):
        return _read(self.client.delete(f"/api/v1/{path}/"), status)


def _read(response, status):
    content = response.getvalue()
    assert response.status_code == status, content[:500]
    return response.json() if response.get("Content-Type") == "application/json" else content


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def furnished():
    """The study, and in `ids` a row's id for each of the API's collections."""
    study = factories.study(name=SECRET)
    staff = factories.member(study, *SEEING)
    by = {"by": staff}
    cohort = studies.add_cohort(**by, study=study, name=SECRET)
    variable = studies.add_variable(**by, study=study, name="arm", label=SECRET, choices=[SECRET])
    person = dashboard.declining(study, code=SECRET, cohort=cohort, identity={"phone": SECRET})
    session, alert, today = dashboard.latest(person), person.alerts.first(), person.today()
    recording = dashboard.recorded(session)
    Analysis.objects.filter(pk=recording.pk).update(vectors=b"vectors")
    review.comment(**by, alert=alert, text=SECRET)
    members.invite(**by, study=study, email="new@example.org", roles=["assessor"])
    tokens.create_token(**by, study=study, name=SECRET, permissions=[])
    device = linking.Device.named(f"account {study.pk}", "device", real=True)
    code = linking.issue_link_code(**by, participant=person).code.replace(" ", "")
    roster = upload("roster.csv", f"code\n{SECRET}2\n")
    export = exports.describe_export(**by, study=study, format="csv")
    figures = borrowed_reference().model_dump(mode="json")
    newcomer = factories.participant(study)
    link = links.issue_link(**by, visit=newcomer.visits.first(), channel="alexa-recorded")
    rows = {
        **dict.fromkeys(["participants", "identities", "summaries"], person),
        **{"cohorts": cohort, "variables": variable, "members": staff, "alerts": alert},
        **{"sessions": session, "recordings": recording, "answers": recording.answer},
        "invitations": study.invitations.get(),
        "tokens": study.tokens.get(),
        "devices": linking.link_device(device=device, code=code, at=session.started_at),
        "consents": person.consent,
        "visits": person.visits.last(),
        "labels": labels.enter_label(**by, participant=person, assessed_on=today, moca_raw=21),
        "notes": notes.add_note(**by, participant=person, kind="illness", on=today, text=SECRET),
        "corrections": correct_answer(**by, session=session, item=1, reason=SECRET),
        "results": session.results.get(),
        "models": ModelVersion.objects.create(study=study, number=1),
        "references": Reference.objects.create(
            study=study, number=1, group=SECRET, people=10, figures=figures
        ),
        "imports": start_import(**by, study=study, kind="participants", uploads=[roster]),
        "exports": exports.request_export(**by, export=export),
        "freezes": exports.create_freeze(**by, study=study, name=SECRET),
        "audit": AuditEvent.objects.filter(study_id=study.pk).first(),
    }
    ids = {name: row.pk for name, row in rows.items()}
    return SimpleNamespace(study=study, person=person, ids=ids, link=link.split("/")[-2])


@contextmanager
def shared(make, django_db_blocker):
    """For a fixture whose rows a whole module uses."""
    with django_db_blocker.unblock(), undone():
        yield make()
