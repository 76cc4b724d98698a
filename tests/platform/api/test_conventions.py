"""What holds for every resource. Who may call what is in tests/site/test_routes.py."""

from base64 import b64encode
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.support import dashboard, factories
from tests.support.api import Api, furnished
from voxtrail.api.access import Throttle
from voxtrail.api.urls import COLLECTIONS
from voxtrail.studies.models import AuditEvent
from voxtrail.studies.roles import Permission, Role

NOTICE = "Research use only. Not a diagnosis."


@pytest.mark.parametrize("simulated", [True, False])
def test_responses_carry_the_notice_and_say_whether_the_study_is_simulated(db, simulated):
    api = Api(factories.study(simulated=simulated))
    for path in ("study", "results"):
        response = api.client.get(f"/api/v1/{path}/")
        assert response.json().items() >= {"notice": NOTICE, "simulated": simulated}.items()
        assert response["Voxtrail-Notice"] == NOTICE
        assert response["Voxtrail-Simulated"] == str(simulated).lower()
        assert "no-store" in response["Cache-Control"]


def test_a_token_ends_with_its_date_or_its_owners_role(study, api):
    study.memberships.filter(role=Role.MANAGER).delete()
    assert "manage_study" in api.get("members", 403)["detail"]
    study.memberships.all().delete()
    api.get("study", 403)
    study.tokens.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "expired" in api.get("study", 401)["detail"]


def test_a_misspelt_field_or_filter_is_refused_and_not_passed_over(api, participant):
    label = {"participant": participant.pk, "assessed_on": "2024-01-01", "diagnosis": "mci"}
    assert "moca_raw" in api.post("labels", 400, **label, moca_total=20)["fields"]["moca_total"][0]
    assert "participant" in api.get("labels", 400, particpant=1)["detail"]
    assert api.get("participants", 400, enrolled="maybe")["fields"].keys() == {"enrolled"}
    assert api.get("visits", 400, participant=10**30)["fields"].keys() == {"participant"}
    assert "slash" in api.client.post("/api/v1/labels").json()["detail"]


def test_an_error_names_the_field_however_deep(api, participant):
    answers = [{"item": 1, "text": ""}, {"item": "two", "text": ""}]
    sent = {"participant": participant.pk, "started_at": "2024-01-01T10:00", "answers": answers}
    fields = api.post("sessions", 400, **sent)["fields"]
    assert fields.keys() == {"started_at", "answers.1.item"}
    assert "offset" in fields["started_at"][0]


def test_an_id_from_another_study_is_as_one_that_does_not_exist(api):
    stranger = factories.participant(factories.study())
    for pk in (stranger.pk, stranger.pk + 1):
        refusal = api.post("labels", 400, participant=pk, assessed_on="2024-01-01", moca_raw=1)
        assert refusal["detail"] == f'participant: Invalid pk "{pk}" - object does not exist.'


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        ("{", 400, "JSON parse error"),
        ("[" * 200_000, 400, "nested too deeply"),
        ('{"name": 1e999}', 400, "infinite"),
        (r'{"\ud800": 1}', 400, "half a character"),
        (r'{"name": "a\u0000"}', 400, "NUL"),
        (r'{"name": "a\\u0000"}', 201, "u0000"),
        (f'{{"name": "{"x" * 1_000_000}"}}', 413, "over 1 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_body_that_cannot_be_stored_is_refused(api, body, status, says):
    response = api.client.post("/api/v1/cohorts/", body, "application/json")
    assert response.status_code == status
    assert says in response.text


def test_requests_are_throttled_and_costly_ones_sooner(api, monkeypatch):
    monkeypatch.setattr(Throttle, "THROTTLE_RATES", {"requests": "4/hour", "costly": "1/hour"})
    api.post("freezes", 201, name="One")
    api.post("freezes", 429, name="Two")
    api.get("freezes")
    api.get("freezes")
    refused = api.client.get("/api/v1/freezes/")
    assert refused.status_code == 429
    assert 0 < int(refused["Retry-After"]) <= 3600
    Api(api.user.memberships.first().study).get("freezes")


def test_pages_cover_every_row_once(api, participant):
    page, numbers = api.get("visits", page_size=3), []
    while numbers.extend(visit["number"] for visit in page["results"]) or page["next"]:
        page = api.client.get(page["next"]).json()
    assert numbers == [1, 2, 3, 4, 5, 6, 7]
    for cursor in ("nonsense", b64encode(b"p=nonsense").decode()):
        api.get("visits", 404, cursor=cursor)


def test_a_list_takes_the_same_queries_however_many_rows_it_has(db):
    site = furnished()
    api = Api(site.study)

    def queries():
        counts = {}
        for name in COLLECTIONS:
            with CaptureQueriesContext(connection) as captured:
                assert api.rows(name), name
            counts[name] = len(captured)
        return counts

    api.get("study")
    before = queries()
    for _ in range(2):
        person, colleague = dashboard.declining(site.study), Api(site.study)
        session, of = dashboard.latest(person), {"participant": person.pk}
        dashboard.recorded(session)
        colleague.post("notes", 201, **of, kind="contact", on="2024-01-01", text="Rang")
        colleague.post("labels", 201, **of, assessed_on="2024-01-01", moca_raw=20)
        colleague.post("corrections", 201, session=session.pk, item=1, reason="Why")
        colleague.post(f"alerts/{person.alerts.first().pk}/close", text="Seen")
        colleague.post("exports", 201, format="csv")
    assert queries() == before


def test_the_audit_trail_says_whose_data_each_request_showed(study, api):
    one, other = dashboard.followed(study, {}), dashboard.followed(study, {})
    recording = dashboard.recorded(dashboard.latest(one))
    api.rows("answers")
    api.rows("identities", page_size=1)
    api.get(f"recordings/{recording.pk}/audio")
    seen = [(e["action"], e["participant"]) for e in api.rows("audit", kind="viewed")]
    assert seen == [
        ("answer.viewed", one.pk),
        ("answer.viewed", other.pk),
        ("identity.viewed", one.pk),
    ]
    (heard,) = api.rows("audit", kind="heard", participant=one.pk)
    assert (heard["actor"], heard["detail"]["token"]) == (api.user.email, "A script")
    assert Api(study, Role.MANAGER).rows("audit", kind="heard")[0]["detail"] == {}
    assert api.rows("audit", after=AuditEvent.objects.latest("pk").pk) == []


def test_identity_and_variables_each_take_their_own_right(study, api):
    api.post("variables", 201, name="arm", label="Arm", choices=["Placebo"])
    factories.participant(study, variables={"arm": "placebo"}, identity={"given_name": "Ada"})
    assert "Placebo" not in str(Api(study, Role.ASSESSOR).get("participants"))
    coded = Api(study, permissions=[Permission.VIEW_PARTICIPANTS, Permission.VIEW_RESULTS])
    assert "Placebo" in str(coded.get("participants"))
    assert "Ada" not in str(coded.get("participants"))
    coded.get("identities", 403)


@pytest.mark.browser
def test_the_docs_page_works_with_nothing_from_other_hosts(study, api, live_server, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{live_server.url}/api/v1/")
    page.get_by_role("button", name="Authorize").click()
    page.get_by_label("auth-bearer-value").fill(api.token)
    page.get_by_label("Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()
    page.locator("#operations-tag-study").click()
    page.locator("#operations-study-study_retrieve button").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    page.locator(".live-responses-table").get_by_text(study.name).wait_for()
    assert all(url.startswith((live_server.url, "data:")) for url in asked)
