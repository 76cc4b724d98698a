"""The only study data on a machine's own disk: exports in the making, and uploads in transit."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings


@contextmanager
def folder(owner: int | str) -> Iterator[Path]:
    """For a study, by its id, or for a process. Locked while it is in use.

    It is in the home, which is private and large enough for recordings.
    """
    with _locked(_root(), fcntl.LOCK_SH):  # so that nobody clears it before it has its own lock
        made = TemporaryDirectory(prefix=f"{owner}-", dir=_root())
        held = os.open(made.name, os.O_RDONLY)
        fcntl.flock(held, fcntl.LOCK_SH)
    try:
        with made:
            yield Path(made.name)
    finally:
        os.close(held)


def clear_study(study_id: int) -> None:
    """Even from under an export. One on another machine finds its row gone, and clears up."""
    for path in _root().glob(f"{study_id}-*"):
        shutil.rmtree(path, ignore_errors=True)


def clear_abandoned() -> None:
    """What a killed process left. No job can pick its machine, so each process does this first."""
    with _locked(_root(), fcntl.LOCK_EX):
        for path in _root().iterdir():
            with (
                suppress(BlockingIOError, FileNotFoundError),
                _locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB),
            ):
                shutil.rmtree(path, ignore_errors=True)


def _root() -> Path:
    (root := settings.HOME / "scratch").mkdir(exist_ok=True)
    return root


@contextmanager
def _locked(path: Path, how: int) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
