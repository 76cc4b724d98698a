"""Reads the `VOXTRAIL_*` variables."""

import os
from pathlib import Path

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
