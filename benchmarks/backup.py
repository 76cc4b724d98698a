"""How long a backup and a restore take, and in how much memory, at two sizes of study."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from pyrage.x25519 import Identity

from benchmarks.growth import grow
from benchmarks.installation import scratch_installation
from benchmarks.report import Report

ORIGINALS, VISITS = 2, 7
RECORDING_BYTES = 500_000


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def voxtrail(*arguments: object, **settings: object) -> Cost:
    """The command in a process of its own, start-up included."""
    env = os.environ | {f"VOXTRAIL_{name}": str(value) for name, value in settings.items()}
    command = [str(each) for each in (Path(sys.executable).with_name("voxtrail"), *arguments)]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0, arguments
    return Cost(time.perf_counter() - start, peak / 1e6)


def give_recordings() -> None:
    """One each, of random bytes, since sound does not compress either."""
    from django.core.files.base import ContentFile

    from voxtrail.interviews.models import Answer, Recording
    from voxtrail.studies.models import Participant

    for person in Participant.objects.all():
        if not Recording.objects.filter(answer__session__participant=person).exists():
            answer = Answer.objects.filter(session__participant=person).earliest("pk")
            sound = ContentFile(os.urandom(RECORDING_BYTES), f"of{person.pk}")
            Recording.objects.create(answer=answer, file=sound, seconds=15)


def measure(report: Report, people: int) -> dict[str, Cost]:
    from tests.support import servers
    from voxtrail.backup.folder import Folder

    with TemporaryDirectory(prefix="voxtrail-bench-") as scratch, servers.postgresql() as database:
        root, key = Path(scratch), Identity.generate()
        folder, identity = root / "backups", root / "key.txt"
        identity.write_text(str(key))
        backup = ("backup", folder, "--encrypt-to", key.to_public())
        restore = ("restore", folder, "--identity", identity)
        costs = {
            "first backup": voxtrail(*backup),
            "next backup": voxtrail(*backup),
            "verify both": voxtrail("backup", folder, "--verify"),
            "restore to SQLite": voxtrail(*restore, HOME=root / "a"),
            "restore to PostgreSQL": voxtrail(*restore, HOME=root / "b", DATABASE_URL=database),
        }
        costs["backup from PostgreSQL"] = voxtrail(*backup, HOME=root / "b", DATABASE_URL=database)
        manifest = Folder(folder).manifest(Folder(folder).names()[0])
    report.note(f"{people:,} people: rows", manifest.rows / 1000, "k")
    report.note(f"{people:,} people: recordings", manifest.files * RECORDING_BYTES / 1e6, "MB")
    for name, cost in costs.items():
        report.note(f"{people:,} people: {name}", cost.seconds, "s")
        report.note(f"{people:,} people: {name}, peak memory", cost.megabytes, "MB")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1000, help="in the larger study")
    large, report = parser.parse_args().people, Report()
    with scratch_installation():
        from tests.support import factories
        from tests.support.exchange import followed
        from voxtrail.interviews.models import Recording
        from voxtrail.jobs.models import Job

        study = factories.study(simulated=True)
        originals = [followed(study, VISITS).pk for _ in range(ORIGINALS)]
        factories.run_jobs("quick")
        Job.objects.all().delete()
        costs = []
        for people in (large // 10, large):
            grow(originals, people, without=[Recording.__name__])
            give_recordings()
            costs.append(measure(report, people))
    for name, small in costs[0].items():
        big = costs[1][name]
        report.at_most(f"{name}: time at ten times the size", big.seconds / small.seconds, 11, "x")
        growth = big.megabytes / small.megabytes
        report.at_most(f"{name}: memory at ten times the size", growth, 1.3, "x")
    report.finish()


if __name__ == "__main__":
    main()
