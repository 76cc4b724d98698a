"""Reads the `VOXTRAIL_*` variables."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from voxtrail_analytics.errors import InputError

PREFIX = "VOXTRAIL_"
READ: set[str] = set()  # by which a misspelt name is known


def variable(name: str, default: str = "") -> str:
    """`VOXTRAIL_NAME`, or the content of the file that `VOXTRAIL_NAME_FILE` names."""
    READ.add(name)
    if path := os.environ.get(f"{PREFIX}{name}_FILE"):
        try:
            return Path(path).read_text().strip() or default
        except OSError as error:
            raise InputError(f"{PREFIX}{name}_FILE: {path}: {error.strerror}.") from error
    return os.environ.get(PREFIX + name, "").strip() or default


def address(name: str, default: str, schemes: Collection[str]) -> str:
    """A variable that is a URL. A refusal does not quote it, since it may hold a password."""
    url = variable(name, default)
    with suppress(ValueError):
        parts = urlsplit(url)
        # A password that was cut short leaves no number for a port, or its @ beyond the host.
        whole = parts.port != 0 and ("@" in parts.netloc or "@" not in url or not parts.netloc)
        if whole and parts.scheme in schemes:
            return url
    raise InputError(
        f"{PREFIX}{name} must look like {next(iter(schemes))}://user:password@host:port. "
        "In the password, write / as %2F, # as %23 and ? as %3F."
    )
