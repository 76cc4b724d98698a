"""A backup taken beside a real web server, amid signed interviews and uploads, and restored.

One chain of installations: embedded, to PostgreSQL with a bucket, to PostgreSQL at a later release.
"""

import json
import subprocess
import sys

import psycopg
import pytest
from pyrage.x25519 import Identity

from tests.support import servers
from tests.support.installation import ROOT, environment

pytestmark = pytest.mark.xdist_group("backup")

OPEN = """
import json, sys
from voxtrail_site.bootstrap import open_installation
open_installation("voxtrail_site.demo.settings")
from tests.support.busy_backup import *
known, arguments = json.load(sys.stdin), sys.argv[1:]
"""
RESTORE = "from voxtrail_site.cli import main; main()"
AT_A_LATER_RELEASE = """
import voxtrail_site.settings
voxtrail_site.settings.MIGRATION_MODULES = {"humanize": "tests.support.later_release"}
"""


def python(env, code, *arguments, known=None):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(
        command, env=env, cwd=ROOT, input=json.dumps(known), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def inside(env, expression, *arguments, known=None, release=""):
    code = f"{release}{OPEN}print(json.dumps({expression}))"
    return json.loads(python(env, code, *arguments, known=known).splitlines()[-1])


def installation(home, **settings):
    return environment(home, URL=f"http://127.0.0.1:{servers.free_port()}", **settings)


def assert_restored(found, source):
    assert source["later_turns"] > 0
    assert any(name.endswith(".wav") for name in source["exports"])
    assert found["exports"] == source["exports"]
    assert found["turns"] == source["turns"]
    assert set(source["uploads"]) <= set(found["uploads"])
    assert found["recomputed"] == 0
    assert found["resumed"] == [["complete", 18]]
    assert found["signed_in"] == [False, True]
    assert found["free_id"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("backups")


@pytest.fixture(scope="module")
def embedded(folder):
    env = installation(folder / "first")
    return inside(env, "back_up_under_load(seed(), *arguments)", folder / "embedded")


def test_embedded_to_embedded(embedded, folder, tmp_path):
    env = installation(tmp_path)
    python(env, RESTORE, "restore", folder / "embedded")
    assert (tmp_path / "secret-key").read_text() == (folder / "first/secret-key").read_text()
    assert_restored(inside(env, "inspect(known)", known=embedded), embedded)


def test_embedded_to_postgresql_and_a_bucket_and_on_to_postgresql(embedded, folder, tmp_path):
    with servers.postgresql() as database, servers.s3() as bucket:
        settings = {"DATABASE_URL": database, "STORAGE_URL": bucket, "SECRET_KEY": "its own"}
        env = installation(tmp_path / "second", **settings)
        assert "secret key differs" in python(env, RESTORE, "restore", folder / "embedded")
        (key_file := tmp_path / "key.txt").write_text(str(key := Identity.generate()))
        found, source = inside(
            env,
            "[inspect(known), back_up_under_load(known, *arguments)]",
            *(tmp_path / "production", "--encrypt-to", key.to_public()),
            known=embedded,
        )
        assert_restored(found, embedded)

        with psycopg.connect(database, autocommit=True) as server:
            server.execute("CREATE DATABASE third")
        env = installation(tmp_path / "third", DATABASE_URL=f"{database.rpartition('/')[0]}/third")
        arguments = ("restore", tmp_path / "production", "--identity", key_file)
        python(env, AT_A_LATER_RELEASE + RESTORE, *arguments)
        with psycopg.connect(env["VOXTRAIL_DATABASE_URL"]) as third:
            assert ("followed",) in third.execute("SELECT nickname FROM studies_participant")
        found = inside(env, "inspect(known)", known=source, release=AT_A_LATER_RELEASE)
        assert_restored(found, source)
