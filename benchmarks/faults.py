"""Breaks a production installation again and again while interviews and uploads go on.

Then it sends the same to an installation that is left alone, and compares the two. The recordings
are AN4's. Whisper and BERT are the smallest ones, since their accuracy is not what is tested.
"""

import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from typing import Any

import click

from benchmarks.data import DATA
from benchmarks.report import Report
from benchmarks.rig import traffic
from benchmarks.rig.couriers import Couriers
from benchmarks.rig.mishaps import FAULTS, small_disk, wait_for
from benchmarks.rig.site import Site, production
from benchmarks.rig.traffic import Member

PEOPLE = 250  # more than there is time for
PACES = (0.7, 10.0)  # seconds between one seat's turns, and at most between uploads
ITEMS = (1, 4, 7)
QUEUES = ("quick", "speech", "bulk")
# The participant whose second recording is poisonous, by what it does to a worker.
POISONED = {"KILLS": 1, "RAISES": 2}
SPEECH = {
    "SPEECH_WHISPER": "tiny",
    "SPEECH_TEXT_MODEL": "google/bert_uncased_L-2_H-128_A-2",
    "SPEECH_THREADS": 1,
}


@cache
def sounds() -> list[bytes]:
    return [path.read_bytes() for path in sorted((DATA / "speech-an4" / "audio").iterdir())]


def files_of(member: Member) -> dict[int, bytes]:
    plain = sounds()[len(POISONED) :]
    files = {item: plain[(3 * member.pk + n) % len(plain)] for n, item in enumerate(ITEMS)}
    if member.pk in POISONED.values():
        files[ITEMS[1]] = sounds()[member.pk - 1]
    return files


@contextmanager
def kept_alive(site: Site) -> Iterator[Counter[str]]:
    """Starts again whichever of Voxtrail's processes has died, as systemd would. Counts them."""
    deaths: Counter[str] = Counter()
    stop = threading.Event()

    def watch(name: str) -> None:
        while not stop.wait(0.2):
            if not site.parts[name].alive:
                deaths[name] += 1
                deaths["by themselves"] += site.parts[name].kill() != -signal.SIGKILL
                site.parts[name].start()

    threads = [threading.Thread(target=watch, args=[n]) for n in ("web", "scheduler", *QUEUES)]
    for thread in threads:
        thread.start()
    try:
        yield deaths
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def start(site: Site, *extra: str, **settings: str) -> list[Member]:
    site.serve()
    for queue in QUEUES:
        site.add_worker(queue, *extra if queue == "speech" else (), nice=False, **settings)
    return site.ask("enrol", site.study, PEOPLE)


def disturbed(report: Report, order: list[str]) -> tuple[set[int], int, dict[Any, Any]]:
    """Who was interviewed, how many uploaded, and what came of it all."""
    poisons = {
        f"POISON_{how}": sha256(sounds()[pk - 1]).hexdigest() for how, pk in POISONED.items()
    }
    with production(**SPEECH) as site, small_disk(site.home / "files", 128):
        members = start(site, "--include=benchmarks.rig.poison", **poisons)
        couriers, landed = Couriers(site, files_of), Counter[str]()
        with kept_alive(site) as deaths:
            with couriers.at_work(members, members, PACES):
                wait_for(lambda: site.ask("scored"), "the first result")
                for name in order:
                    began = time.monotonic()
                    FAULTS[name][0](site, couriers)
                    landed[name] += 1
                    click.echo(f"{name} ({time.monotonic() - began:.1f} s)", err=True)
                couriers.stopping.set()
            wait_for(lambda: _only_poison_is_owed(site), "the workers to catch up", seconds=1200)

        for name, count in sorted(landed.items()):
            report.note(name, count)
        report.at_least("Faults that were seen to land", landed.total(), 50)
        report.at_least(
            "Speech workers killed by the poisonous recording",
            deaths["speech"] - landed["speech worker killed with a job in hand"],
            2,
        )
        report.at_most("Processes that gave up by themselves", deaths["by themselves"], 0)
        check_records(report, site, couriers, members)
        return {m.pk for m in members if m.finished}, len(couriers.uploaded), site.ask("outcome")


def _only_poison_is_owed(site: Site) -> bool:
    """The last two jobs are the poisonous ones, if the comparison finds every other transcript."""
    owed = site.ask("owed")
    stuck = [kind == "results.analyse" and tries > 2 for kind, _, tries in owed]
    return len(owed) == len(POISONED) and all(stuck) and site.ask("unscored") == 0


def check_records(report: Report, site: Site, couriers: Couriers, members: list[Member]) -> None:
    seen = couriers.seen
    report.note("Turns acknowledged", sum(len(member.turns) for member in members))
    report.at_most("  lost or doubled", traffic.wrong_turns(site, members), 0)
    report.at_least("  taken while Redis was down", seen["turn without Redis"], 1)
    report.at_most("  failed while Redis was down", seen["failed without Redis"], 0)
    sent = Counter(
        (member.pk, item, sha256(data).hexdigest())
        for member in couriers.uploaded
        for item, data in files_of(member).items()
    )
    kept = Counter(site.ask("recordings"))
    report.note("Recordings acknowledged", sent.total())
    report.at_most("  lost, damaged or doubled", ((sent - kept) + (kept - sent)).total(), 0)
    report.at_most("  files left with no row, after the sweep", site.ask("stray_files"), 0)
    report.note("Requests delivered three times", seen["turn twice"] + seen["upload twice"])
    report.at_most("  whose replies differed", seen["different reply"], 0)


def undisturbed(talked: set[int], uploads: int) -> dict[Any, Any]:
    with production(**SPEECH) as site:
        members = start(site)
        talkers = [member for member in members if member.pk in talked]
        with Couriers(site, files_of, seats=2).at_work(talkers, members[:uploads], (0, 0)):
            pass
        site.wait_until_idle()
        return site.ask("outcome")


def compare(report: Report, found: dict[Any, Any], expected: dict[Any, Any]) -> None:
    """A poisonous recording has no transcript, so its owner's results are bound to differ."""

    def spoilt(what: str, person: int, item: object = None) -> bool:
        return person in POISONED.values() and (what != "transcript" or item == ITEMS[1])

    keys = [key for key in found.keys() | expected.keys() if not spoilt(*key)]
    for what, count in sorted(Counter(key[0] for key in keys).items()):
        differing = [k for k in keys if k[0] == what and found.get(k) != expected.get(k)]
        for key in differing[:3]:
            click.echo(f"{key}:\n  {found.get(key)}\n  {expected.get(key)}", err=True)
        report.at_most(f"Of {count} {what}s, those unlike the undisturbed run's", len(differing), 0)
    statuses = [
        [found["result", person, "upload"]["items"][str(item)]["status"] for item in ITEMS]
        for person in POISONED.values()
    ]
    marked = sum(row[1] == "invalid" and row.count("invalid") == 1 for row in statuses)
    report.at_least(
        "Poisoned sessions scored, with only that answer missing", marked, len(POISONED)
    )


@click.command()
@click.option("--seed", default=0, help="Of the order of the faults.")
@click.option("--once", is_flag=True, help="Each fault once, for a shorter run that shows less.")
def main(seed: int, once: bool) -> None:
    order = [name for name, (_, times) in FAULTS.items() for _ in range(1 if once else times)]
    random.Random(seed).shuffle(order)
    report = Report()
    talked, uploads, found = disturbed(report, order)
    compare(report, found, undisturbed(talked, uploads))
    report.finish()


if __name__ == "__main__":
    main()
