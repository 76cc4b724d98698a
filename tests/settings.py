"""The product's settings, on a scratch home. Only VOXTRAIL_TEST* variables reach a test."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("VOXTRAIL_")]:
    if not name.startswith("VOXTRAIL_TEST"):
        del os.environ[name]
os.environ["VOXTRAIL_HOME"] = tempfile.mkdtemp(prefix="voxtrail-test-")
# Threads that spin while they wait would take a core from the other worker.
os.environ["OMP_WAIT_POLICY"] = "passive"
atexit.register(shutil.rmtree, os.environ["VOXTRAIL_HOME"], ignore_errors=True)

from voxtrail_site.settings import *  # noqa: E402, F403
from voxtrail_site.settings import DATABASES, HOME  # noqa: E402

# A file, so that a live server's threads each get a connection of their own.
DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
REQUIRE_TWO_FACTOR = False
