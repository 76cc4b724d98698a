"""Real servers on loopback, started for a test or a benchmark and stopped after it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import boto3
from botocore.exceptions import BotoCoreError, ClientError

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


class Process:
    """A program that can be killed and started again. It runs for the length of a `with`."""

    def __init__(self, command, ready=lambda: True, stop=signal.SIGKILL, url="", **options):
        self.command, self.ready, self.stop, self.url = command, ready, stop, url
        self.options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL} | options

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        # In a group of its own, so that a signal reaches its children and nothing else.
        self.process = subprocess.Popen(self.command, process_group=0, **self.options)
        wait_for(lambda: not self.alive or self.ready(), self.command)
        assert self.alive, f"{self.command} did not start"

    @property
    def alive(self):
        return self.process.poll() is None

    def send(self, number):
        if self.alive:
            os.killpg(self.process.pid, number)

    def kill(self):
        """With no chance to finish anything. Gives the exit status."""
        process = self.process
        self.send(self.stop)
        return process.wait()


@contextmanager
def postgresql_server():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(needs.program("initdb", *map(str, debian))).resolve().parent
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="voxtrail-postgresql-") as folder:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            quiet["user"] = "nobody"
            shutil.chown(folder, "nobody")
        options = ["--username=voxtrail", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        subprocess.run([programs / "initdb", *options, "data"], check=True, **quiet)
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with Process(
            [programs / "postgres", "-D", "data", *address, "-k", ""],
            lambda: not subprocess.run([programs / "pg_isready", *address], **quiet).returncode,
            stop=signal.SIGQUIT,  # no checkpoint: the next start is a recovery from a crash
            url=f"postgresql://voxtrail@127.0.0.1:{port}/postgres",
            **quiet,
        ) as server:
            yield server


def redis_server():
    port = free_port()
    program = needs.program("redis-server", "valkey-server")
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    return Process(command, lambda: listening(port), url=f"redis://127.0.0.1:{port}/0")


@contextmanager
def postgresql():
    """A new cluster's URL."""
    with postgresql_server() as server:
        yield server.url


@contextmanager
def redis():
    """A new server's URL."""
    with redis_server() as server:
        yield server.url


@contextmanager
def s3():
    """A new SeaweedFS server's empty bucket, as a VOXTRAIL_STORAGE_URL with its keys.

    Until it is 15 seconds old, every write but the first waits.
    """
    key, secret = "voxtrail", "only/for+tests"
    identity = {
        "name": key,
        "credentials": [{"accessKey": key, "secretKey": secret}],
        "actions": ["Admin"],
    }
    with tempfile.TemporaryDirectory(prefix="voxtrail-s3-") as folder:
        Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
        port = free_port()
        command = [needs.program("weed"), "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
        command += ["-master.telemetry=false", "-master.peers=none", "-volume.max=100"]
        command += ["-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=0"]
        command += ["-s3", "-s3.config=s3.json", f"-s3.port={port}", "-s3.port.iceberg=0"]
        command += [f"-{part}.port={free_port()}" for part in ("master", "volume", "filer")]
        for part in ("master", "volume", "filer", "s3"):
            command.append(f"-{part}.port.grpc={free_port()}")
        command += [f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")]
        client = boto3.client(
            "s3",
            endpoint_url=f"http://127.0.0.1:{port}",
            aws_access_key_id=key,
            aws_secret_access_key=secret,
            region_name="us-east-1",
        )

        def usable():
            with suppress(BotoCoreError, ClientError):
                return listening(port) and client.create_bucket(Bucket="voxtrail")

        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
        with running(command, **quiet) as process:
            try:
                wait_for(usable, "SeaweedFS", 60)
                yield f"http://{key}:{quote(secret, safe='')}@127.0.0.1:{port}/voxtrail"
            finally:
                process.kill()  # it would linger for ten seconds
