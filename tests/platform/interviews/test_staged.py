import os
import signal
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from tests.support.exchange import wav
from tests.support.interviews import add_sound, hold_session
from voxtrail.interviews.services import staged

pytestmark = pytest.mark.django_db
LATER = staged.ABANDONED_AFTER + timedelta(minutes=1)


@pytest.fixture(autouse=True)
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: {str(p.relative_to(tmp_path)) for p in tmp_path.rglob("*") if p.is_file()}


@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_file_of_a_killed_process_goes_after_a_day_and_no_sooner(files):
    if (child := os.fork()) == 0:
        try:
            with staged.staging():
                staged.store("recordings", ContentFile(b"a voice"))
                os.kill(os.getpid(), signal.SIGKILL)
        finally:
            os._exit(1)
    os.waitpid(child, 0)
    staged.sweep(at=timezone.now() + timedelta(hours=23))
    assert any(name.startswith("recordings/") for name in files())
    staged.sweep(at=timezone.now() + LATER)
    assert not files()


def test_a_file_whose_row_was_committed_before_the_kill_stays(participant, files):
    name = add_sound(hold_session(participant).answers.get(item=7), wav()).file.name
    default_storage.save(staged._marker(name), ContentFile(b""))
    staged.sweep(at=timezone.now() + LATER)
    assert files() == {name}


def test_the_wrong_database_costs_no_recording(files):
    name = default_storage.save("recordings/of-another-database", ContentFile(b"a voice"))
    staged.sweep(at=timezone.now() + 100 * LATER)
    assert files() == {name}
