"""The schema is true, and no request made from it, well formed or not, causes a server error."""

import os
import re

import pytest
import schemathesis
from django.core import signals
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support import factories
from tests.support.api import Api, furnished, shared, undone

pytestmark = [pytest.mark.django_db, pytest.mark.xdist_group("schema")]

EXAMPLES = int(os.environ.get("VOXTRAIL_TEST_EXAMPLES", 6))  # for each operation
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
AWKWARD = [None, "", "a\0", "\ud800", "nan", "0001-01-01", "9999-12-31T23:59-23:00", 10**30, -1]
AWKWARD += [1e300, True, [[]], {"a\0": {}}, "x" * 5000]


@pytest.fixture(scope="module")
def site(django_db_setup, django_db_blocker):
    def make():
        site = furnished()
        factories.run_jobs()
        site.api = Api(site.study)
        site.headers = {"Authorization": f"Bearer {site.api.token}"}
        return site

    # As in Django's own client, or each request would end the test's transaction.
    ends = (signals.request_started, signals.request_finished)
    with shared(make, django_db_blocker) as made:
        for signal in ends:
            signal.disconnect(close_old_connections)
        schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application())
        made.operations = [each.ok() for each in schema.get_all_operations()]
        yield made
        for signal in ends:
            signal.connect(close_old_connections)


def real_path(site, operation):
    resource = operation.path.split("/")[3]
    return {name: site.ids.get(resource, "due") for name in re.findall(r"{(\w+)}", operation.path)}


def check(site, case):
    with undone():
        return case.call_and_validate(headers=site.headers, checks=CHECKS)


def test_the_schema_is_valid_and_guesses_nothing(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yml")


def test_real_rows_of_every_kind_match_the_schema(site):
    for operation in (each for each in site.operations if each.method == "get"):
        response = check(site, operation.Case(path_parameters=real_path(site, operation)))
        assert response.status_code == 200 or "models/{id}/download" in operation.path


def test_generated_requests_cause_no_server_error(site):
    assert len(site.operations) > 100
    for operation in site.operations:
        if operation.query or operation.body:
            fuzz(site, operation)


def fuzz(site, operation):
    modes = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @given(case=modes)
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
    def run(case):
        # With made-up ids, few requests would get as far as a service.
        case.path_parameters = real_path(site, operation)
        if isinstance(case.body, dict):
            for field in case.body.keys() & {"participant", "session"}:
                case.body[field] = site.ids[f"{field}s"]
        check(site, case)

    run()


def test_an_awkward_value_in_an_otherwise_good_request_causes_no_server_error(site):
    """What random bodies seldom reach, since one of their other fields is refused first."""
    ids, reason = site.ids, {"reason": "Why"}
    person, day = {"participant": ids["participants"]}, "2024-05-01"
    good = {
        "participants": {"code": "1", "enrolled_on": day, "first_due": day, "education_years": 9}
        | {"cohort": None, "variables": {}, "identity": {}, "timezone": "UTC"},
        "labels": person | {"assessed_on": day, "moca_raw": 20},
        f"visits/{ids['visits']}/reschedule": reason | {"due_on": "2030-01-01"},
        "sessions": person
        | {"started_at": f"{day}T10:00Z", "form": "A", "answers": [{"item": 1, "text": "x"}]},
        "corrections": reason | {"session": ids["sessions"], "item": 1, "score": 1},
        f"imports/{ids['imports']}/revise": {"columns": {}, "values": {}, "item": 1},
    }
    for path, body in good.items():
        for changed in [{}, *({field: value} for field in body for value in AWKWARD)]:
            with undone():
                sent = site.api.client.post(f"/api/v1/{path}/", body | changed, "application/json")
            assert sent.status_code < (500 if changed else 300), (path, changed)
