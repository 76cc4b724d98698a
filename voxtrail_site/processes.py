"""The processes of an installation, and a small supervisor that runs them all on one machine."""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from voxtrail_analytics.errors import InputError

GRACE_SECONDS = 10


def web(bind: str, *, workers: int = 2) -> list[str]:
    return [
        *(sys.executable, "-m", "gunicorn", "voxtrail_site.wsgi"),
        "--config=python:voxtrail_site.gunicorn",
        *(f"--bind={bind}", f"--workers={workers}", "--threads=8", "--preload"),
        *("--timeout=120", "--graceful-timeout=5", "--log-level=warning", "--no-control-socket"),
    ]


def worker(*queues: str) -> list[str]:
    # One job at a time in one process, so that models stay loaded. For more, start more workers.
    command = _celery(
        *("worker", "--pool=solo", "--concurrency=1"),
        *(f"--queues={','.join(queues)}", f"--hostname={queues[0]}@%h"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    )
    # Heavy work runs at low priority, so that Whisper never slows an Alexa turn.
    return command if "quick" in queues else ["nice", *command]


def scheduler() -> list[str]:
    # It keeps no file: when each job is next due is in the database.
    return _celery("beat", "--scheduler=celery.beat:Scheduler")


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(f"Cannot listen on {host}:{port}: {reason}.") from error


def run_all(listener: socket.socket, on_start: Callable[[], None] = lambda: None) -> None:
    """Serve, work and schedule until told to stop."""
    from voxtrail.jobs.services import declare_queues

    declare_queues()
    commands = [
        web(f"fd://{listener.fileno()}"),
        worker("quick"),
        worker("speech", "bulk"),
        scheduler(),
    ]
    supervise(commands, on_start, pass_fds=[listener.fileno()])


def supervise(
    commands: Sequence[list[str]], on_start: Callable[[], None], pass_fds: Sequence[int]
) -> None:
    """Keep each command running until this process is interrupted or terminated."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())

    def start(command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, pass_fds=pass_fds, stdin=subprocess.DEVNULL)

    children = [start(command) for command in commands]
    try:
        on_start()
        while not stopping.wait(2):
            children = [
                child if child.poll() is None else start(command)
                for child, command in zip(children, commands, strict=True)
            ]
    finally:
        for child in children:
            child.terminate()
        for child in children:
            # A job that is cut short falls due again at the next start.
            with suppress(subprocess.TimeoutExpired):
                child.wait(GRACE_SECONDS)
            child.kill()


def _celery(*arguments: str) -> list[str]:
    return [sys.executable, "-m", "celery", "--app=voxtrail_site.celery", "--quiet", *arguments]
