import json
from types import SimpleNamespace

import pytest

from tests.support import alexa, factories
from tests.support.loopback import serving


@pytest.fixture
def study(db, settings):
    settings.ROOT_URLCONF = "tests.support.alexa"
    return factories.study(simulated=True)


@pytest.fixture
def ada(study):
    return factories.participant(study, identity={"given_name": "Ada"})


@pytest.fixture
def amazon():
    """A mock of Amazon's API. `replies` holds a status and a body for each method."""
    mock = SimpleNamespace(
        calls=[],
        replies={
            "GET": (200, b'"America/Chicago"'),
            "POST": (201, b'{"alertToken": "reminder-1"}'),
            "DELETE": (200, b""),
        },
    )

    def answer(request, body):
        assert request.headers["Authorization"] == "Bearer local"
        mock.calls.append((request.command, request.path, json.loads(body or "null")))
        reply = mock.replies[request.command]
        return reply() if callable(reply) else reply

    with serving(answer) as mock.url:
        alexa.API_ENDPOINTS.add(mock.url)
        yield mock
    alexa.API_ENDPOINTS.clear()
