"""Real servers on loopback, started for a test or a benchmark and stopped after it."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support import needs


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=180):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.2)
    return value


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def postgresql():
    """A new cluster's URL."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(needs.program("initdb", *map(str, debian))).resolve().parent
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="voxtrail-postgresql-") as folder:
        quiet = {"stdout": subprocess.DEVNULL, "cwd": folder, "check": True}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            quiet["user"] = "nobody"
            shutil.chown(folder, "nobody")
        options = ["--username=voxtrail", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        subprocess.run([programs / "initdb", *options, "data"], **quiet)
        control = [programs / "pg_ctl", "--pgdata=data", "--log=log"]
        subprocess.run([*control, "-o", f"-h 127.0.0.1 -p {port} -k ''", "start"], **quiet)
        try:
            yield f"postgresql://voxtrail@127.0.0.1:{port}/postgres"
        finally:
            subprocess.run([*control, "--mode=immediate", "stop"], **quiet)


@contextmanager
def redis():
    """A new server's URL."""
    port = free_port()
    program = needs.program("redis-server", "valkey-server")
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with running(command, stdout=subprocess.DEVNULL):
        wait_for(lambda: listening(port), "Redis")
        yield f"redis://127.0.0.1:{port}/0"
