import errno
from uuid import uuid4

import pytest
from django.core.files.base import File
from django.urls import reverse

from tests.support import factories
from tests.support.api import Api
from tests.support.exchange import upload, wav
from tests.support.recording import Tablet, enrolled, link_for
from tests.support.staff import signed_in
from voxtrail.interviews.models import Recording, Session
from voxtrail.studies.roles import Role


@pytest.fixture
def disk(db, settings, tmp_path):
    """Has room for the first hundred bytes of each file, until `undo`."""
    settings.MEDIA_ROOT = tmp_path

    def chunks(file, *_):
        if file.size:
            yield b"\0" * 100
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(File, "chunks", chunks)
        yield patch


def stored(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_an_upload_is_refused_whole_and_can_be_sent_again(participant, disk, tmp_path):
    api = Api(participant.study)

    def send(status):
        held = {"participant": participant.pk, "started_at": "2024-03-05T10:00Z"}
        return api.send("sessions/upload", status, **held, files=[upload("07.wav", wav())])

    assert "Send it again later" in send(503)["detail"]
    assert (Session.objects.count(), stored(tmp_path)) == (0, [])
    disk.undo()
    send(201)
    assert [path.read_bytes() for path in stored(tmp_path)] == [wav()]


def test_a_tablets_answer_is_still_awaited(disk):
    ada, key = enrolled(7), str(uuid4())
    tablet = Tablet(link_for(ada)).past_the_checks()
    tablet.press("done", key)
    refusal = tablet.post(f"sound/{key}", wav())
    assert (refusal.status_code, refusal["Retry-After"]) == (503, "60")
    assert ada.sessions.get().missing_sounds.get().awaited
    disk.undo()
    assert tablet.post(f"sound/{key}", wav()).status_code == 200
    assert Recording.objects.count() == 1


def test_staff_are_told_in_words(study, disk):
    client = signed_in(factories.member(study, Role.COORDINATOR))
    form = {"kind": "participants", "uploads": [upload("roster.csv", "id\nA\n")]}
    page = client.post(
        reverse("exchange:imports", args=[study.code]),
        form,
        headers={"Accept": "text/html,*/*;q=0.8"},
    )
    assert (page.status_code, page.text[:22]) == (503, "The file store is full")
