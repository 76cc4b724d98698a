import pytest

from tests.support import dashboard, factories, results
from tests.support.dashboard import url
from tests.support.interviews import hold_session
from voxtrail.interviews.models import Recording
from voxtrail.results.models import Correction
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.participants import record_consent
from voxtrail_analytics.battery.scoring.types import Flag
from voxtrail_dashboards import wording

pytestmark = pytest.mark.usefixtures("clinician")


@pytest.fixture
def session(study):
    return dashboard.latest(dashboard.followed(study, {16: "dog cat dog"}))


def correct(client, session, item, **fields):
    address = url("answer", session.pk, item)
    untouched = client.get(address).context["form"].initial["transcript"].replace("\n", "\r\n")
    reply = client.post(address, {"transcript": untouched, "reason": "Listened"} | fields)
    factories.run_jobs()
    return reply


def score(session, item):
    return results.result(session).scoring.measures[f"item_{item:02}"]


def test_a_session_shows_credit_transcript_and_features(client, session):
    dashboard.recorded(session)
    page = client.get(url("session", session.pk)).text
    for shown in ("dog<small>repetition", "dog <b>+1</b>", 'data-start="2"', "Pause, 0.6 to 2.0 s"):
        assert shown in page
    for shown in ("Speech rate</dt><dd>0.875", "Too little speech.", "0.0 to 2.0 s: +0.40"):
        assert shown in page


def test_a_session_under_way_shows_what_has_been_said(client, study):
    session = hold_session(results.enrolled(study), instead={5: []})
    assert "Under way" in client.get(url("participant", session.participant_id)).text
    assert "20 19 18" in client.get(url("session", session.pk)).text
    assert "Correct this answer" not in client.get(url("answer", session.pk, 4)).text


def test_corrections_recompute_and_can_be_undone(client, session):
    correct(client, session, 16, transcript="dog cat cow <table>")
    assert score(session, 16) == 3
    assert "cow &lt;table&gt;" in client.get(url("answer", session.pk, 16)).text
    correct(client, session, 16, score=5)
    assert (score(session, 16), Correction.objects.last().transcript) == (5, "dog cat cow <table>")
    correct(client, session, 16, invalid="on")
    assert score(session, 16) is None
    correct(client, session, 16, transcript="")
    assert score(session, 16) == 2


def test_untouched_words_are_not_stored_as_a_correction(client, session):
    correct(client, session, 5, score=1)
    assert (score(session, 5), Correction.objects.get().transcript) == (1, "")


def test_a_refused_correction_keeps_what_was_typed(client, session):
    reply = correct(client, session, 14, transcript="my words", score=11)
    assert "scored from 0 to 10" in reply.text
    assert "my words" in reply.text
    assert "required" in correct(client, session, 14, score=1, reason="").text
    assert not Correction.objects.exists()
    assert client.get(url("answer", session.pk, 99)).status_code == 404


def test_a_recording_is_served_whole_or_in_ranges(client, session):
    recording = dashboard.recorded(session)
    address, sound = url("recording", recording.pk), recording.file.read()
    whole = client.get(address)
    assert (whole.getvalue(), whole["Content-Type"]) == (sound, "audio/wav")
    assert "no-store" in whole["Cache-Control"]
    for asked, part in [("10-19", sound[10:20]), ("70000-", sound[70000:]), ("-5", sound[-5:])]:
        reply = client.get(address, headers={"Range": f"bytes={asked}"})
        assert (reply.status_code, reply.getvalue()) == (206, part)
        assert reply["Content-Length"] == str(len(part))
        assert reply["Content-Range"].endswith(f"/{len(sound)}")
    assert client.get(address, headers={"Range": "bytes=999999-"}).status_code == 416


@pytest.mark.parametrize("cause", ["consent", "retention"])
def test_sound_that_may_not_be_kept_is_not_played(client, session, cause):
    recording, person = dashboard.recorded(session), session.participant
    if cause == "consent":
        signed = {"version": "2", "signed_on": person.enrolled_on, "transcripts": True}
        record_consent(by=OPERATOR, participant=person, **signed)
    else:
        Recording.objects.update(file="")
    assert client.get(url("recording", recording.pk)).status_code == 404
    page = client.get(url("answer", session.pk, 16)).text
    assert "<audio" not in page
    assert "Speech rate" in page


def test_the_conditions_leave_out_counts_of_turns(client, study):
    session = dashboard.latest(dashboard.followed(study, {}))
    session.conditions = {"hearing_check": "failed", "item_16_turns": 4}
    session.save()
    shown = client.get(url("session", session.pk)).text
    assert "<dt>Hearing check</dt><dd>Failed</dd>" in shown
    assert "Item 16 turns" not in shown


def test_every_flag_has_a_sentence():
    assert wording.FLAGS.keys() == set(Flag)
