"""The faults. Each returns only once it has seen its own effect, and has put things right again."""

import errno
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import redis

from benchmarks.rig.couriers import Couriers
from benchmarks.rig.site import Site
from tests.support import needs, servers

PATIENCE_SECONDS = 900
wait_for = partial(servers.wait_for, seconds=PATIENCE_SECONDS)


@contextmanager
def small_disk(path: Path, megabytes: int) -> Iterator[None]:
    """Makes `path` a file system of its own, which needs no root and goes with its one process."""
    (point := path.with_name("disk")).mkdir()
    mount = f'mount -t tmpfs -o size={megabytes}m disk "$0" && echo mounted && exec sleep infinity'
    command = [needs.program("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, point]
    with servers.running(command, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "This needs Linux, with user namespaces allowed."
        path.symlink_to(f"/proc/{holder.pid}/root{point}")
        yield


def kill_web(site: Site, couriers: Couriers) -> None:
    """Frozen as a turn is being served, and killed once a request is sure to be waiting on it."""
    web, before = site.parts["web"], couriers.seen["cut off"]
    couriers.upload_now.set()
    couriers.wait_for("turn", 1)
    couriers.until_sending()
    time.sleep(0.004)
    web.send(signal.SIGSTOP)
    time.sleep(1)
    web.kill()
    wait_for(lambda: couriers.seen["cut off"] > before, "a request to be cut off")
    couriers.wait_for("turn", couriers.seats)


def kill_worker(queue: str, site: Site, couriers: Couriers) -> None:
    """It is frozen for a look at what it holds, and killed only if that is a job."""
    worker, before = site.parts[queue], site.ask("held", queue)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if queue == "speech" and not site.ask("due", queue):
            couriers.upload_now.set()
        elif not site.ask("due", queue):
            site.ask("owe_again", "results.update" if queue == "quick" else "results.refresh")
        worker.send(signal.SIGSTOP)
        if (held := site.ask("held", queue) - before) and worker.alive:
            worker.kill()
            if held & site.ask("held", queue):
                return
        worker.send(signal.SIGCONT)
        time.sleep(0.5 if queue == "speech" else 0.03)
    raise TimeoutError(f"The {queue} worker never held a job.")


def kill_scheduler(site: Site, couriers: Couriers) -> None:
    wait_for(lambda: site.parts["scheduler"].alive, "the scheduler")
    assert site.parts["scheduler"].kill() == -signal.SIGKILL


def flush_redis(site: Site, couriers: Couriers) -> None:
    """With a message in it: the worker is held still until one waits."""
    worker = site.parts["bulk"]
    with redis.Redis.from_url(site.parts["redis"].url) as broker:
        worker.send(signal.SIGSTOP)
        while not broker.llen("bulk"):
            site.ask("owe_again", "results.refresh")
        broker.flushall()
        worker.send(signal.SIGCONT)


def restart_redis(site: Site, couriers: Couriers) -> None:
    """It stays down for thirty turns, none of which may fail."""
    couriers.wait_for("turn", 2 * couriers.seats)
    site.parts["redis"].kill()
    failed, turns = couriers.seen["failed"], couriers.seen["turn"]
    couriers.wait_for("turn", 30)
    couriers.seen["failed without Redis"] += couriers.seen["failed"] - failed
    couriers.seen["turn without Redis"] += couriers.seen["turn"] - turns
    site.parts["redis"].start()


def restart_postgresql(site: Site, couriers: Couriers) -> None:
    couriers.until_sending()
    site.parts["postgresql"].kill()
    couriers.wait_for("failed", 1)
    site.parts["postgresql"].start()
    couriers.wait_for("turn", couriers.seats)


def fill_store(site: Site, couriers: Couriers) -> None:
    """But for a few pages, so that an upload fails with part of it written."""
    filler = site.home / "files" / "filler"
    with filler.open("wb", buffering=0) as file:
        try:
            while True:
                file.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        file.truncate(file.tell() - 8192)
    couriers.wait_for("store full", 1)
    filler.unlink()


def send_twice(site: Site, couriers: Couriers) -> None:
    couriers.twice = True
    turns = couriers.seen["turn twice"]
    couriers.wait_for("upload twice", 1)
    wait_for(lambda: couriers.seen["turn twice"] >= turns + 10, "turns to be sent twice")
    couriers.twice = False


def work_twice(site: Site, couriers: Couriers) -> None:
    """Finished work again, and for the same people in two workers at once."""
    assert site.ask("owe_again", "results.update", "results.refresh", "results.analyse")


# Each with the number of times that it is dealt.
FAULTS: dict[str, tuple[Callable[[Site, Couriers], None], int]] = {
    "web server killed in mid-request": (kill_web, 6),
    "speech worker killed with a job in hand": (partial(kill_worker, "speech"), 3),
    "quick worker killed with a job in hand": (partial(kill_worker, "quick"), 4),
    "bulk worker killed with a job in hand": (partial(kill_worker, "bulk"), 3),
    "scheduler killed": (kill_scheduler, 6),
    "Redis flushed with a message waiting": (flush_redis, 6),
    "Redis killed and restarted": (restart_redis, 5),
    "PostgreSQL crashed, failing a request": (restart_postgresql, 6),
    "store filled, refusing an upload": (fill_store, 4),
    "requests delivered twice": (send_twice, 5),
    "tasks delivered twice": (work_twice, 6),
}
