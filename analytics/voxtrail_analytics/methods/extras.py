"""Libraries that only these methods need, and that a plain installation lacks."""

from collections.abc import Iterator
from contextlib import contextmanager

from voxtrail_analytics.errors import InputError

LIBRARIES = ("peft", "spacy")


@contextmanager
def needing_extra() -> Iterator[None]:
    """Turns a failed import of one of them into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (library := (error.name or "").partition(".")[0]) not in LIBRARIES:
            raise
        raise InputError(
            f"This needs {library}. In Voxtrail's folder, run: pip install -e '.[methods]'"
        ) from error
