import io
import json
import logging
from datetime import UTC, datetime, timedelta

import av
import numpy as np
import pytest
from cryptography.hazmat.primitives.serialization import Encoding
from django.db import OperationalError
from django.urls import reverse

from tests.support import factories, needs
from tests.support.alexa import AUTHORITY, link, new_echo, start
from voxtrail.interviews.models import DeviceLink, Turn
from voxtrail.interviews.services.linking import Device, issue_link_code, link_device
from voxtrail.interviews.services.sessions import open_session
from voxtrail.studies.gate import OPERATOR
from voxtrail_skills.alexa import interview, verifier
from voxtrail_skills.alexa.local import SKILL_ID, Echo
from voxtrail_skills.alexa.views import alexa_urls

pytestmark = pytest.mark.usefixtures("study")


def post(client, body, signed=None):
    return client.post("/alexa/", body, "application/json", headers=AUTHORITY.sign(signed or body))


def test_unsigned_altered_stale_and_wrong_skill_requests_get_400(client):
    body = new_echo().envelope("LaunchRequest")
    old = (datetime.now(UTC) - timedelta(minutes=3)).isoformat()
    assert post(client, body).status_code == 200
    assert client.post("/alexa/", body, "application/json").status_code == 400
    assert post(client, body.replace(b"en-US", b"en-GB"), signed=body).status_code == 400
    assert post(client, new_echo().envelope("LaunchRequest", timestamp=old)).status_code == 400
    assert post(client, body.replace(SKILL_ID.encode(), b"amzn1.ask.skill.x")).status_code == 400
    assert client.get("/alexa/").status_code == 405


def test_a_real_installation_serves_the_skill_behind_its_verifier(client, settings):
    settings.ROOT_URLCONF = "voxtrail_site.urls"
    response = client.post("/alexa/", new_echo().envelope("LaunchRequest"), "application/json")
    assert (response.status_code, response.content) == (400, b"Refused: the request is not signed.")


def test_other_libraries_envelopes_are_refused_as_they_are_and_answered_when_fresh(client, caplog):
    files = sorted(needs.dataset("alexa-requests").rglob("*.json"))
    assert len(files) == 13
    for file in files:
        assert post(client, file.read_bytes()).status_code == 400, file.name

        envelope = json.loads(file.read_bytes())
        envelope["request"]["timestamp"] = datetime.now(UTC).isoformat()
        for caller in (envelope.get("session"), (envelope.get("context") or {}).get("System")):
            if caller:
                caller["application"] = {"applicationId": SKILL_ID}
        response = post(client, json.dumps(envelope).encode())
        assert response.status_code == 200, file.name
        speaks = envelope["request"]["type"] in ("LaunchRequest", "IntentRequest")
        assert ("outputSpeech" in response.json()["response"]) is speaks, file.name
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


def test_unknown_request_types_and_enum_values_are_taken_calmly(ada):
    echo = start(ada)
    assert new_echo().send("Alexa.Something.New", novelty=1).response == {}
    assert echo.intend("AMAZON.BrandNewIntent").listening
    intent = {"name": "AMAZON.YesIntent", "confirmationStatus": "PERHAPS"}
    assert "hearing aids" in echo.send("IntentRequest", intent=intent, dialogState="NEW").text
    assert echo.send("SessionEndedRequest", reason="NEW", error={"type": "NEW"}).response == {}
    assert ada.sessions.get().state["away"] == "interrupted"


def test_local_roots_cannot_reach_a_real_study():
    real = factories.participant(factories.study(), identity={"given_name": "Grace"})
    echo, now = new_echo(), datetime.now(UTC)
    assert "didn't work" in link(echo, real).text

    # Nor by knowing the ids of an Echo that is really linked, and of its open session.
    code = issue_link_code(by=OPERATOR, participant=real).code
    link_device(device=Device.named(echo.user_id, echo.device_id, real=True), code=code, at=now)
    session = open_session(participant=real, channel="alexa", at=now)
    assert "Grace" not in echo.open().text
    for topic in ("interview", "withdrawal", "practice"):
        echo.open()
        echo.session["attributes"] = {"topic": topic, "session": session.pk, "participant": real.pk}
        echo.say("yes")
    echo.send("AlexaSkillEvent.SkillDisabled", timestamp=datetime.now(UTC).isoformat())
    real.refresh_from_db()
    assert real.takes_part
    assert not Turn.objects.exists()
    assert DeviceLink.objects.count() == 1


def test_amazons_verifier_reaches_a_real_study(rf, tmp_path, monkeypatch):
    roots = tmp_path / "roots.pem"
    roots.write_bytes(AUTHORITY.root.public_bytes(Encoding.PEM))
    monkeypatch.setattr(verifier.certifi, "where", lambda: roots)
    monkeypatch.setattr(verifier, "download_chain", lambda url: AUTHORITY.chain())
    view = alexa_urls(verifier.AmazonVerifier(SKILL_ID))[0].callback

    def to_view(body, headers):
        return view(rf.post("/alexa/", body, "application/json", headers=headers)).content

    real = factories.participant(factories.study(), identity={"given_name": "Grace"})
    echo = Echo(to_view, AUTHORITY)
    assert "Grace" in link(echo, real).text
    echo.say("yes")
    assert "happy to go ahead" in echo.say("no").text


def test_a_failure_is_owned_up_to_and_logs_no_words(ada, monkeypatch, caplog):
    def fail(*, event, **kwargs):
        raise OperationalError(f"cannot store {event.text}")

    echo = start(ada)
    monkeypatch.setattr(interview, "take_turn", fail)
    heard = echo.say("something private")
    assert "went wrong" in heard.text
    assert not heard.listening
    assert "OperationalError" in caplog.text
    assert "private" not in caplog.text


def test_the_quiet_minute_is_an_mp3_that_alexa_accepts(client):
    with av.open(io.BytesIO(client.get(reverse("alexa-quiet", args=[60])).content)) as file:
        [stream] = file.streams.audio
        assert (stream.sample_rate, stream.bit_rate) == (24_000, 48_000)
        sound = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(stream)])
    assert not sound[: 60 * 24_000].any()
    assert abs(sound[60 * 24_000 :]).max() > 0.2
    assert len(sound) < 61 * 24_000
    assert client.get(reverse("alexa-quiet", args=[241])).status_code == 404
