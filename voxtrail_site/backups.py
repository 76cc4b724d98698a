"""What `voxtrail backup` and `voxtrail restore` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from voxtrail_analytics.errors import InputError

if TYPE_CHECKING:
    from voxtrail.backup.manifest import Manifest

identity_option = click.option(
    "--identity",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The age private key of encrypted backups.",
)


@contextmanager
def os_errors_in_a_line() -> Iterator[None]:
    """A full disk or a bucket that is down is for the operator to mend, and needs no traceback."""
    from django.db import OperationalError

    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise InputError(f"{where}{error.strerror or error}.") from error
    except OperationalError as error:
        raise InputError(f"The database failed: {str(error).splitlines()[0]}.") from error


def contents(manifest: "Manifest") -> str:
    lacking = f" ({manifest.missing:,} more were not in storage)" if manifest.missing else ""
    return f"{manifest.rows:,} rows and {manifest.files:,} files{lacking}"
