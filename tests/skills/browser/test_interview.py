"""The interview's endpoints, without a browser or a model."""

import json
from datetime import timedelta
from uuid import uuid4

import numpy as np
import pytest
import time_machine
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import factories
from tests.support.exchange import tone, wav
from tests.support.recording import BROWSERS, Tablet, enrolled, link_for, recorded_by
from voxtrail.interviews.models import Alert, Recording, Session, Turn
from voxtrail.interviews.services import presses
from voxtrail.interviews.services.links import revoke_links
from voxtrail.interviews.services.sessions import close_abandoned
from voxtrail.jobs.models import Job, Queue
from voxtrail.results import speech
from voxtrail.results.answers import LOST
from voxtrail.results.models import Analysis, Scoring
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.participants import record_consent
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview import Event, Mode, Reply, State, step
from voxtrail_analytics.battery.interview.reply import stimuli
from voxtrail_analytics.speech.audio import RATE, decode
from voxtrail_skills.browser import handlers, prompts, script
from voxtrail_skills.browser.views import door

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def hummed(monkeypatch):
    """A tone stands for each line, longer for a longer one. The Chromium tests use Piper."""

    def hum(texts, voice, pace):
        return [tone(0.2 + len(text) % 7 / 10) for text in texts]

    monkeypatch.setattr("voxtrail_analytics.speech.voice.synthesize_all", hum)


def tablet_for(*items):
    ada = enrolled(*items)
    return ada, Tablet(link_for(ada))


def transcribe(*texts):
    """Store these as the words of the recordings that have none, as the speech worker would."""
    waiting = Recording.objects.filter(analysis=None).order_by("pk")
    rows = [
        Analysis(
            recording=recording,
            text=text,
            versions={"recogniser": "test"},
            problems=[] if text else ["no_speech"],
        )
        for recording, text in zip(waiting, texts, strict=True)
    ]
    speech._store(rows[0].recording.answer.session, rows)
    factories.run_jobs(Queue.QUICK)


def scores():
    return Scoring.objects.get(current=True).items


def test_a_mail_scanner_uses_nothing_up():
    ada, tablet = tablet_for()
    jobs = Job.objects.count()
    page = tablet.client.get(tablet.path)
    assert (page.status_code, tablet.client.head(tablet.path).status_code) == (200, 200)
    assert tablet.client.get(tablet.path + "begin").status_code == 405
    assert (ada.sessions.count(), Job.objects.count()) == (0, jobs)
    assert "no-store" in page["Cache-Control"]
    assert page["Referrer-Policy"] == "no-referrer"
    assert tablet.begin()["then"] == "yes_no"


def test_a_link_may_be_typed_in_capitals_and_without_hyphens():
    _, tablet = tablet_for()
    secret = tablet.path.split("/")[2].upper().replace("-", "")
    assert tablet.client.get(f"/go/{secret}", follow=True).status_code == 200


def test_a_link_works_only_for_its_own_visit_and_until_it_is_revoked():
    ada, tablet = tablet_for()
    tablet.begin()
    later, other = Tablet(link_for(ada, visit=2)), tablet_for()[1]
    assert "Your interview opens on" in later.client.get(later.path).text
    assert later.post("begin", {"id": str(uuid4())}).status_code == 403
    for stranger in (later, other):
        pressed = {"id": str(uuid4()), "after": tablet.view["turn"], "button": "yes"}
        assert stranger.post("press", pressed).status_code == 409
        assert stranger.post(f"prompt/{tablet.view['turn']}").status_code == 409
    assert tablet.post("pair").status_code == 403

    revoke_links(by=OPERATOR, participant=ada)
    assert tablet.client.get(tablet.path).status_code == 404
    assert tablet.post(*tablet.last).status_code == 403


def test_a_link_expires_a_week_after_its_window():
    ada, tablet = tablet_for()
    window = timedelta(days=ada.study.window_days)
    with time_machine.travel(timezone.now() + window + timedelta(days=1)):
        assert "has passed" in tablet.client.get(tablet.path).text
        assert tablet.post("begin", {"id": str(uuid4())}).status_code == 403
    with time_machine.travel(timezone.now() + window + timedelta(days=8)):
        assert tablet.client.get(tablet.path).status_code == 404


def test_no_reply_holds_a_stimulus_and_every_prompt_is_ready():
    ada, tablet = tablet_for()
    assert tablet.post("sample").status_code == 202
    factories.run_jobs()
    assert tablet.post("sample").status_code == 200
    tablet.past_the_checks()
    shown = ""
    while tablet.view["then"] == "answer":
        shown += json.dumps(tablet.view).lower()
        assert tablet.post(f"prompt/{tablet.view['turn']}").status_code == 200
        tablet.press("done")
    replies = map(Reply.model_validate, Turn.objects.values_list("reply", flat=True))
    said = {s.text.lower() for reply in replies for s in reply.segments if s.kind == "stimulus"}
    assert len(said) > 20
    assert [words for words in said if words in shown and not words.isdigit()] == []
    assert ada.sessions.get().status == "complete"


def test_a_stimulus_can_be_had_only_in_its_turn_and_twice_only_with_a_flag():
    ada, tablet = tablet_for(2, 7)
    factories.run_jobs()
    turn = tablet.past_the_checks().view["turn"]
    assert tablet.post(f"prompt/{turn + 1}").status_code == 409
    with_words = tablet.post(f"prompt/{turn}").content
    assert "item_2_stimulus_sent_again" not in ada.sessions.get().conditions
    tablet.post(f"prompt/{turn}")
    again = tablet.press("repeat")
    assert ada.sessions.get().conditions["item_2_stimulus_sent_again"] == 1
    assert tablet.post(f"prompt/{turn}").status_code == 409
    assert len(tablet.post(f"prompt/{again['turn']}").content) < len(with_words) / 4


def test_a_line_that_was_never_voiced_is_made_by_a_job():
    _, tablet = tablet_for()
    path = f"prompt/{tablet.begin()['turn']}"
    assert tablet.post(path).status_code == 202
    factories.run_jobs(Queue.QUICK)
    assert tablet.post(path)["Content-Type"] == "audio/wav"


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 11), st.sampled_from([5, 70, 700])), min_size=60))
def test_the_script_holds_whatever_any_presses_lead_to(presses):
    battery, at = default_battery(), timezone.now()
    voiced = script.script(battery, "B", slow=False) | script.script(battery, "B", slow=True)
    state, reply, _ = step(battery, State(form="B", mode=Mode.RECORDED), Event.opened(at))
    for choice, seconds in presses:
        at += timedelta(seconds=seconds)
        buttons = script.BUTTONS.get(reply.then)
        event = Event.said(buttons[choice % 6 * (choice > 6)], at) if buttons else Event.opened(at)
        state, reply, _ = step(battery, state, event)
        assert script.lines(reply) <= voiced
        if state.outcome:
            break


def test_words_of_a_list_start_two_seconds_apart_however_long_they_are():
    reply = Reply(segments=tuple(stimuli(("a", "abcdef", "abc"), 2)))
    prompts.voice(script.lines(reply))
    loud = np.flatnonzero(abs(decode(prompts.spoken(reply))) > 0.01)
    onsets = loud[np.diff(loud, prepend=-RATE) > RATE / 10] / RATE
    assert np.diff(onsets) == pytest.approx([2, 2], abs=0.01)


@pytest.mark.parametrize("length", [0, 40, 1000])
def test_a_prompt_that_was_cut_short_as_it_was_stored_is_voiced_again(length, settings):
    reply = Reply(segments=tuple(stimuli(("abcdef",), 2)))
    prompts.voice(script.lines(reply))
    whole, (path,) = prompts.spoken(reply), settings.MEDIA_ROOT.rglob("*.wav")
    path.write_bytes(path.read_bytes()[:length])
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        with pytest.raises(prompts.Unvoiced):
            prompts.spoken(reply)
        prompts.voice(script.lines(reply))
    assert prompts.spoken(reply) == whole


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_press_and_its_sound_count_once_however_often_they_are_sent(browser, files):
    ada, tablet = tablet_for(7, 10)
    key = tablet.past_the_checks().answer(recorded_by(browser))
    turns = Turn.objects.count()
    assert tablet.post(*tablet.last).json() == tablet.view
    assert tablet.post(f"sound/{key}", recorded_by(browser)).status_code == 200
    assert tablet.post(f"sound/{uuid4()}", wav()).status_code == 200  # never announced
    recording = Recording.objects.get()
    assert (recording.answer.item, recording.content_type) == (7, f"audio/{BROWSERS[browser][0]}")
    assert (Turn.objects.count(), len(files("recordings"))) == (turns, 1)
    assert not ada.sessions.get().missing_sounds.exists()


def test_a_press_in_an_old_window_does_nothing():
    _, tablet = tablet_for(7, 10)
    tablet.past_the_checks().press("done")
    endpoint, body = tablet.last
    assert tablet.post(endpoint, body | {"id": str(uuid4())}).status_code == 409


def test_scoring_waits_for_sound_on_its_way_but_not_for_ever():
    ada, tablet = tablet_for(7, 10)
    tablet.past_the_checks().answer(wav())
    late = tablet.answer(None)
    transcribe("93 86 79 72 65")
    handlers.sweep()
    factories.run_jobs(Queue.QUICK)
    assert (Scoring.objects.count(), ada.alerts.count()) == (0, 0)

    with time_machine.travel(timezone.now() + presses.PATIENCE * 1.1):
        handlers.sweep()
        factories.run_jobs(Queue.QUICK)
    assert (scores()["7"]["value"], scores()["10"]["value"]) == (5, None)
    assert scores()["10"]["review"] == LOST

    tablet.post(f"sound/{late}", wav())
    transcribe("east")
    assert scores()["10"]["value"] == 1


def test_the_last_answer_is_kept_if_the_session_closed_while_the_page_was_offline():
    _, tablet = tablet_for(2, 7)
    tablet.past_the_checks()
    close_abandoned(at=timezone.now() + timedelta(hours=3))
    tablet.answer(wav())
    assert (tablet.view["then"], Recording.objects.get().answer.item) == ("end", 2)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"<html>", "is not a whole"),
        (wav(2)[:20_000], "is cut short"),
        (wav(301), "longer than the limit of 5 minutes"),
    ],
    ids=["empty", "not-audio", "truncated", "over-long"],
)
def test_a_bad_sound_is_refused_and_harms_no_other_answer(data, message, files):
    _, tablet = tablet_for(7, 10)
    refused = tablet.post(f"sound/{tablet.past_the_checks().answer(None)}", data)
    assert refused.status_code == 422
    assert message in refused.json()["message"]
    tablet.answer(wav())
    transcribe("east")
    assert (scores()["7"]["status"], scores()["10"]["value"]) == ("invalid", 1)
    assert len(files("recordings")) == 1


def test_requests_past_the_limits_or_out_of_shape_are_refused(monkeypatch):
    _, tablet = tablet_for(7)
    turn = tablet.begin()["turn"]
    too_large = bytes(presses.MAX_ANSWER_BYTES + 1)
    assert tablet.post(f"sound/{uuid4()}", too_large).status_code == 413
    assert tablet.post("press", b"\xff[").status_code == 400
    pressed = {"id": str(uuid4()), "after": turn}
    assert tablet.post("press", pressed | {"button": "93 86 79"}).status_code == 400
    assert tablet.post("press", pressed | {"button": "done"}).status_code == 422
    monkeypatch.setattr(door, "REQUESTS_A_MINUTE", 3)
    with time_machine.travel(timezone.now() + timedelta(minutes=2), tick=False):
        assert [tablet.post("press").status_code for _ in range(4)] == [400, 400, 400, 429]
    assert tablet.press("yes")


def test_silence_before_a_repeat_or_a_skip_is_no_fault_of_the_microphone():
    ada, tablet = tablet_for(7, 10)
    tablet.past_the_checks().answer(wav(), "repeat")
    tablet.answer(wav(1))
    tablet.answer(wav(), "skip")
    transcribe("", "93 86 79 72 65", "")
    assert (scores()["7"]["value"], scores()["10"]["status"]) == (5, "skipped")
    assert not ada.alerts.filter(kind=Alert.Kind.POOR_AUDIO)


def test_a_timed_item_gets_its_whole_time_and_no_more():
    _, tablet = tablet_for(16, 17)
    assert tablet.past_the_checks().view["seconds"] == 10
    tablet.answer(wav(13))
    tablet.answer(wav(4))
    transcribe("dog cat", "fish fork")
    assert Recording.objects.get(answer__item=16).exclude == [[10, 13]]
    assert (scores()["16"]["value"], scores()["17"]["status"]) == (2, "invalid")


def test_distress_in_a_recording_alerts_staff_before_the_session_ends():
    ada, tablet = tablet_for(7, 17, 18)
    tablet.past_the_checks().answer(wav())
    tablet.answer(wav(10))
    transcribe("93, 86. I can't get up. Is anyone there?", "Fall, fire, faint.")
    alert = ada.alerts.get()
    assert (alert.kind, alert.values["said"]) == (Alert.Kind.DISTRESS, "I can't get up.")


def test_nothing_is_kept_once_consent_to_audio_has_gone(files):
    ada, tablet = tablet_for(7, 10)
    key = tablet.past_the_checks().answer(None)
    record_consent(
        by=OPERATOR, participant=ada, version="1", signed_on=ada.today(), transcripts=True
    )
    assert tablet.post(f"sound/{key}", wav()).status_code == 422
    pressed = {"id": str(uuid4()), "after": tablet.view["turn"], "button": "done"}
    assert tablet.post("press", pressed).status_code == 403
    assert files("recordings") == []


def test_a_practice_keeps_no_sound_and_leaves_the_visit_open(files):
    _, tablet = tablet_for()
    tablet.begin(practice=True)
    tablet.press("yes")
    while tablet.view["then"] == "answer":
        tablet.answer(wav())
    assert (files("recordings"), Session.objects.counted().count()) == ([], 0)
    assert tablet.begin()["practice"] is False
