import pytest
from django.db import transaction

from tests.support import factories
from tests.support.exchange import wav
from tests.support.interviews import add_sound, hold_session
from voxtrail.interviews.models import Recording
from voxtrail.interviews.services.staged import staging
from voxtrail.jobs.models import Job, Queue
from voxtrail.jobs.registry import HANDLERS, Handler
from voxtrail_analytics.errors import InputError


@pytest.fixture
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.fixture
def answer(participant):
    return hold_session(participant).answers.get(item=7)


def test_the_same_file_twice_is_kept_once_under_a_random_name(answer, files):
    first = add_sound(answer, wav(), name="Ada Byron.wav")
    assert add_sound(answer, wav()) == first
    assert (first.content_type, first.seconds) == ("audio/wav", 0.5)
    assert [path.name.isalnum() for path in files()] == [True]
    assert Job.objects.filter(kind="results.analyse", subject=first.pk).count() == 1


def test_a_live_recording_is_heard_before_an_imported_backlog(study, files, monkeypatch):
    old, live = (hold_session(factories.participant(study)) for _ in range(2))
    old.conditions["imported"] = True
    old.save()
    first, second = (add_sound(session.answers.get(item=7), wav()) for session in (old, live))
    heard = []
    monkeypatch.setitem(HANDLERS, "results.analyse", Handler(heard.append, Queue.SPEECH))
    factories.run_jobs(Queue.SPEECH)
    assert heard == [second.pk, first.pk]


def test_a_rollback_leaves_no_file(answer, files):
    with staging(), transaction.atomic():
        add_sound(answer, wav())
        assert files()
        transaction.set_rollback(True)
    assert (files(), Recording.objects.count()) == ([], 0)


def test_nothing_is_kept_without_consent_or_without_sound(study, answer, files):
    unwilling = hold_session(factories.participant(study, consent={"transcripts": True}))
    with pytest.raises(InputError, match="not agreed"):
        add_sound(unwilling.answers.first(), wav())
    with pytest.raises(InputError, match="is not a whole"):
        add_sound(answer, b"not sound")
    assert not files()


def test_a_file_that_staff_add_makes_up_for_that_items_lost_sound(answer, files):
    for item in (7, 8):
        answer.session.missing_sounds.create(item=item, part=1, awaited=False)
    add_sound(answer, wav())
    assert [each.item for each in answer.session.missing_sounds.all()] == [8]
