"""The recorder's pieces, from their arrival until they are gone."""

from datetime import timedelta
from urllib.parse import urlencode

import pytest
import time_machine
from django.utils import timezone

from tests.support import factories
from tests.support.interviews import hold_session
from tests.support.recording import BROWSERS, Tablet, enrolled, link_for, recorded_by
from voxtrail.exchange.erasure import erase_participant
from voxtrail.interviews.models import Piece
from voxtrail.interviews.services import pieces
from voxtrail.jobs.models import Job, Queue
from voxtrail.results.models import Scoring
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.participants import record_consent
from voxtrail_analytics.speech.audio import RATE
from voxtrail_skills.browser import handlers
from voxtrail_skills.browser.cutting import cut_session
from voxtrail_skills.browser.takes import takes

pytestmark = pytest.mark.django_db

SECOND = timedelta(seconds=1)


class Recorder(Tablet):
    def __init__(self, **study):
        self.ada = enrolled(7, 16, **study)
        super().__init__(link_for(self.ada, "alexa-recorded"))
        self.session, self.start = self.post("pair").json()["session"], timezone.now() - 30 * SECOND

    def send(self, number, data=b"piece", end=None):
        end = end or self.start + (number + 1) * 2 * SECOND
        label = {"session": self.session, "take": self.start, "number": number, "end": end}
        return self.post(f"piece?{urlencode(label)}", data)

    def interview(self):
        return hold_session(self.ada, at=timezone.now() - timedelta(minutes=5))


def cuts_owed():
    return Job.objects.filter(kind=pieces.CUT).count()


def thirds(data):
    size = len(data) // 3 + 1
    return [data[start : start + size] for start in range(0, len(data), size)]


@pytest.mark.parametrize("browser", BROWSERS)
def test_pieces_join_into_one_take_however_often_each_is_sent(browser, files):
    recorder = Recorder()
    for number, data in 2 * [*enumerate(thirds(recorded_by(browser, 6)))]:
        assert recorder.send(number, data).status_code == 200
    (take,) = takes(Piece.objects.all())
    assert len(take.audio) / RATE == pytest.approx(6, abs=0.1)
    assert len(take.between(take.start + SECOND, take.start + 3 * SECOND)) / RATE == pytest.approx(
        2, abs=0.05
    )
    assert len(files("pieces")) == 3


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_take_that_stops_in_the_middle_of_a_block_is_good_until_then(browser):
    recorder = Recorder()
    for number, data in enumerate(thirds(recorded_by(browser, 6))[:2]):
        recorder.send(number, data)
    (take,) = takes(Piece.objects.all())
    assert 3 <= len(take.audio) / RATE <= 4.5


def test_a_take_that_is_not_sound_or_has_lost_some_is_not_used():
    recorder = Recorder()
    recorder.send(0)
    recorder.start += SECOND
    recorder.send(0, recorded_by("chrome", 2), end=recorder.start + 20 * SECOND)
    assert list(takes(Piece.objects.all())) == []


def test_the_cut_waits_for_the_last_piece_and_the_scores_for_the_cut():
    recorder = Recorder()
    assert recorder.send(0).json()["over"] is False
    session = recorder.interview()
    session.pieces.update(ends_at=session.finished_at - SECOND)
    handlers.sweep()
    factories.run_jobs()
    assert (session.channel, cuts_owed(), Scoring.objects.count()) == ("alexa-recorded", 0, 0)
    assert recorder.send(1).json()["over"] is True
    assert cuts_owed() == 1


@pytest.mark.parametrize(
    ("channels", "channel", "sevens"),
    [(["alexa", "alexa-recorded"], "alexa", 5), (["alexa-recorded"], "alexa-recorded", None)],
)
def test_if_nothing_was_recorded_alexas_text_is_scored_where_the_study_allows(
    channels, channel, sevens
):
    session = Recorder(channels=channels).interview()
    with time_machine.travel(timezone.now() + pieces.PATIENCE):
        handlers.sweep()
    assert cuts_owed() == 1
    cut_session(session.pk)
    factories.run_jobs(Queue.QUICK)
    scoring = Scoring.objects.get()
    assert (scoring.session.channel, scoring.items["7"]["value"]) == (channel, sevens)
    assert scoring.items["16"]["status"] == "invalid"


def test_scores_do_not_wait_for_a_cut_that_keeps_failing(files):
    recorder = Recorder()
    recorder.interview()
    recorder.send(0)
    Job.objects.filter(kind=pieces.CUT).update(attempts=3)
    handlers.sweep()
    factories.run_jobs(Queue.QUICK)
    assert Scoring.objects.get().items["7"]["status"] == "invalid"
    assert len(files("pieces")) == 1
    with time_machine.travel(timezone.now() + pieces.LONGEST_KEPT):
        handlers.sweep()
    assert files("pieces") == []


def test_a_piece_that_comes_after_the_cut_is_not_kept(files):
    recorder = Recorder()
    session = recorder.interview()
    recorder.send(0)
    cut_session(session.pk)
    assert recorder.send(1).status_code == 200
    assert (files("pieces"), Piece.objects.count()) == ([], 0)


def test_the_page_is_told_to_stop_when_nobody_talks_to_alexa():
    recorder = Recorder()
    recorder.start -= timedelta(minutes=11)
    assert recorder.send(0).json()["idle"] is False
    assert recorder.send(1, end=timezone.now()).json()["idle"] is True


def test_pieces_past_the_limits_are_refused(files):
    recorder = Recorder()
    assert recorder.send(0, bytes(pieces.MAX_PIECE_BYTES + 1)).status_code == 413
    assert recorder.send(pieces.MAX_PIECES, end=timezone.now()).status_code == 422
    assert recorder.send(0, end=timezone.now() + timedelta(hours=1)).status_code == 422
    assert recorder.send(0, end="noon").status_code == 400
    recorder.session = Recorder().session
    assert recorder.send(0).status_code == 409
    assert files("pieces") == []


def test_pieces_go_with_consent(files):
    recorder = Recorder()
    recorder.send(0)
    ada = recorder.ada
    record_consent(
        by=OPERATOR, participant=ada, version="1", signed_on=ada.today(), transcripts=True
    )
    assert recorder.send(1).status_code == 422
    handlers.sweep()
    assert files("pieces") == []


def test_erasure_reaches_pieces_and_links(files):
    recorder = Recorder()
    recorder.send(0)
    erase_participant(by=OPERATOR, participant=recorder.ada)
    factories.run_jobs()
    assert (files("pieces"), recorder.send(1).status_code) == ([], 403)
