"""Backing the tests' own installation up, losing it, and comparing what comes back."""

import errno
import shutil

from django.apps import apps
from django.conf import settings
from django.core.management import call_command

from tests.support.exchange import run, wav
from tests.support.interviews import add_sound, hold_session


def succeeds(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def refused(*arguments):
    result = run(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.output
    return result.stderr


def recorded(participant, pitch=220):
    return add_sound(hold_session(participant).answers.get(item=7), wav(pitch=pitch))


def disk_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def lose_database():
    call_command("flush", interactive=False, verbosity=0)


def lose_everything():
    lose_database()
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)


def every_row():
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values_list())
        for model in apps.get_models(include_auto_created=True)
    }


def every_file(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
