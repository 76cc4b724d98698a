"""What a test needs from the machine. A user who lacks it gets a skip; CI gets a failure."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.data import DATA


def lacking(reason):
    if os.environ.get("VOXTRAIL_TESTS_NEED_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


def dataset(name) -> Path:
    """A folder of real data that others made, which is not part of this repository."""
    if not (DATA / name).exists():
        lacking(f"needs the data set {name} in {DATA} (set VOXTRAIL_TEST_DATA)")
    return DATA / name


def module(name) -> str:
    return name if find_spec(name) else lacking(f"needs the Python package {name}")


def program(*names) -> str:
    """The path of the first of these programs that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    return lacking(f"needs {names[0]} on PATH")
