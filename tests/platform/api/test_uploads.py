import io
import wave

import pytest
from django.conf import settings

from tests.support import factories
from tests.support.api import Api
from tests.support.exchange import upload, wav
from voxtrail.interviews.models import Answer, Recording, Session
from voxtrail.jobs.models import Job
from voxtrail.studies.roles import Permission

STARTED = "2024-03-05T23:30-05:00"


def silence(minutes):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 1000, 0, "NONE", ""))
        sound.writeframes(bytes(minutes * 60 * 2000))
    return file.getvalue()


BAD = {
    "empty": lambda: b"",
    "cut short": lambda: wav(2)[:20_000],
    "not a whole WAV, FLAC": lambda: b"code,moca\n007,26\n" * 50,
    "30 minutes": lambda: silence(31),
}


def stored():
    return {*(settings.MEDIA_ROOT / "recordings").glob("*")}


@pytest.fixture
def api(study):
    return Api(study, permissions=[Permission.ADD_SESSIONS])


@pytest.fixture
def held(participant):
    return {"participant": participant.pk, "started_at": STARTED, "form": "A"}


@pytest.fixture
def session(api, held):
    return api.post("sessions", 201, **held, answers=[{"item": 7, "text": "93 86"}])["id"]


def test_transcripts_sent_twice_make_one_session(api, held, session):
    assert (
        api.post("sessions", 201, **held, answers=[{"item": 7, "text": "93 86"}])["id"] == session
    )
    other = api.post("sessions", 400, **held, answers=[{"item": 7, "text": "93"}])
    assert "different session" in other["detail"]


def test_a_sessions_files_sent_twice_make_one_session(api, held):
    before = stored()
    for _ in range(2):
        files = [upload("07.wav", wav()), upload("Item 5 part 2.wav", wav(pitch=300))]
        made = api.send("sessions/upload", **held, files=files)
    assert made["started_at"] == "2024-03-06T04:30:00Z"
    assert Session.objects.get().pk == made["id"]
    assert {*Recording.objects.values_list("answer__item", "part")} == {(7, None), (5, 2)}
    assert len(stored() - before) == Job.objects.filter(kind="results.analyse").count() == 2


def test_a_recording_sent_twice_is_kept_once_and_another_is_refused(study, api, session):
    first, again = (
        api.send("recordings", session=session, item=16, file=upload("a.wav", wav())) for _ in "12"
    )
    assert first == again
    other = api.send("recordings", 400, session=session, item=16, file=upload("b.wav", wav(1)))
    assert "another recording" in other["detail"]
    api.get(f"recordings/{first['id']}", 403)
    reader = Api(study)
    heard = reader.client.get(f"/api/v1/recordings/{first['id']}/audio/", HTTP_ACCEPT="audio/*")
    assert (heard["Content-Type"], heard.getvalue()) == ("audio/wav", wav())
    assert reader.rows("recordings", pending="true")[0]["analysis"] is None


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_is_refused_by_name_and_leaves_nothing_behind(api, held, session, fault):
    before, data = stored(), BAD[fault]()
    alone = api.send("recordings", 400, session=session, item=16, file=upload("16.wav", data))
    files = [upload("07.wav", wav()), upload("16.wav", data)]
    held["started_at"] = "2024-06-05T10:00Z"
    among = api.send("sessions/upload", 400, **held, files=files)
    for refusal in (alone, among):
        assert refusal["detail"].startswith("16.wav")
        assert fault in refusal["detail"]
    assert stored() == before
    assert [(answer.session_id, answer.item) for answer in Answer.objects.all()] == [(session, 7)]


def test_a_file_must_have_a_place_in_the_battery(api, held, session):
    for place in ({"item": 19}, {"item": 7, "part": 9}):
        refusal = api.send("recordings", 400, session=session, **place, file=upload("a", wav()))
        assert "9" in refusal["detail"]
    refusal = api.send("sessions/upload", 400, **held, files=[upload("sevens.wav", wav())])
    assert "not named by its item" in refusal["detail"]


def test_too_large_an_upload_is_refused_by_its_header(api):
    response = api.client.post("/api/v1/recordings/", {}, CONTENT_LENGTH=str(500_000_001))
    assert (response.status_code, response.json()["detail"]) == (413, "The request is over 500 MB.")


def test_no_sound_is_kept_or_given_out_without_consent(study, api, participant, session):
    answer, admin = {"session": session, "item": 16}, Api(study)
    kept = api.send("recordings", **answer, file=upload("a.wav", wav()))["id"]
    choices = factories.EVERYTHING | {"audio": False, "signed_on": participant.enrolled_on}
    admin.post("consents", 201, participant=participant.pk, version="1", **choices)
    assert "not agreed" in api.send("recordings", 400, **answer, file=upload("b", wav(1)))["detail"]
    admin.get(f"recordings/{kept}/audio", 404)
