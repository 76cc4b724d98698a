"""Whether a second speech worker halves a backlog, and what a session costs.

The workers have a thread and a working folder each, and share only PostgreSQL, Redis and a bucket.
"""

import signal
import time
from functools import partial

import click
import psutil

from benchmarks.report import Report
from benchmarks.rig import traffic
from benchmarks.rig.site import Site, production
from tests.support import servers
from tests.support.servers import Process

INTERVIEWS = 40
# For the estimate: 100,000 people with four visits a year, held on 250 days, and a quarter of a
# day's sessions in its busiest hour.
A_YEAR = 400_000
AT_PEAK = A_YEAR / 250 / 4 / 3600  # sessions a second


def cpu_seconds(part: Process) -> float:
    """With its children's, living or dead."""
    parent = psutil.Process(part.process.pid)
    return sum(sum(each.cpu_times()[:4]) for each in [parent, *parent.children(recursive=True)])


def stored(report: Report, where: str, size: float) -> None:
    report.note(f"  {where}", size / 1e3, "kB")
    report.note("    estimate for 100,000: in a year", size * A_YEAR / 1e9, "GB")


def clear(site: Site, sessions: int) -> float:
    """The seconds from when a backlog appears until nothing of it is owed."""
    people = site.ask("enrol", site.study, sessions)
    site.wait_until_idle()
    site.ask("add_backlog", people, traffic.whole_session())
    began = time.monotonic()
    site.wait_until_idle(seconds=3600)
    assert not site.ask("untranscribed")
    return time.monotonic() - began


def warm_worker(site: Site, name: str, *, nice: bool) -> Process:
    """It must be the only one at work, so that it is the one that loads its models."""
    own = {"HOME": site.home / name, "SPEECH_THREADS": 1}
    worker = site.add_worker("speech", name=name, nice=nice, **own)
    site.ask("add_backlog", site.ask("enrol", site.study, 1), {1: traffic.whole_session()[1]})
    site.wait_until_idle()
    return worker


def backlogs(report: Report, site: Site, sessions: int, *, nice: bool) -> None:
    first = warm_worker(site, "first", nice=nice)
    size, used = site.ask("database_bytes"), cpu_seconds(first)
    alone = clear(site, sessions)
    used = cpu_seconds(first) - used

    first.send(signal.SIGSTOP)
    second = warm_worker(site, "second", nice=nice)
    first.send(signal.SIGCONT)
    shared = -cpu_seconds(first) - cpu_seconds(second)
    together = clear(site, sessions)
    shared += cpu_seconds(first) + cpu_seconds(second)

    report.note(f"One worker clears {sessions} recorded sessions in", alone, "s")
    report.note("Two clear as many in", together, "s")
    report.at_least("Two against one", alone / together, 1.7, "x")
    report.note("Their CPU time against the one's", shared / used, "x")
    report.note("A recorded session: speech worker's CPU", used / sessions, "s")
    report.note("    estimate for 100,000: in the busiest hour", used / sessions * AT_PEAK, "cores")
    stored(report, "database", (site.ask("database_bytes") - size) / (2 * sessions))
    stored(report, "recordings", sum(map(len, traffic.whole_session().values())))
    memory = psutil.Process(first.process.pid).memory_info().rss
    report.note("A speech worker's memory, between sessions", memory / 1e9, "GB")
    second.kill()


def interviews(report: Report, site: Site) -> None:
    post = partial(traffic.post_to_skill, site.url)
    members = site.ask("enrol", site.study, INTERVIEWS + 1)

    def hold(people: list[traffic.Member]) -> None:
        for member in people:
            list(traffic.interview(site, member, post))
        site.wait_until_idle()

    hold([members.pop()])  # to load the code
    size = site.ask("database_bytes")
    names = ("web", "postgresql", "quick", "first")
    before = {name: cpu_seconds(site.parts[name]) for name in names}
    hold(members)
    web, database, quick, speech = (cpu_seconds(site.parts[n]) - before[n] for n in names)
    turns = sum(len(member.acknowledged) for member in members)
    report.note("An Alexa session: requests", turns / INTERVIEWS)
    report.note("  web server's CPU, for each", 1000 * web / turns, "ms")
    report.note(
        "  PostgreSQL's CPU, for each, with its share of scoring", 1000 * database / turns, "ms"
    )
    report.note("  quick worker's CPU, to score it", 1000 * quick / INTERVIEWS, "ms")
    report.note("  speech worker's CPU, to embed its words", 1000 * speech / INTERVIEWS, "ms")
    cores = (web + database + quick + speech) / INTERVIEWS * AT_PEAK
    report.note("    estimate for 100,000: all four, in the busiest hour", cores, "cores")
    stored(report, "database", (site.ask("database_bytes") - size) / INTERVIEWS)


@click.command()
@click.option("--sessions", default=4, help="In each backlog.")
@click.option("--nice/--no-nice", default=True, help="Without, it can finish on a busy machine.")
def main(sessions: int, nice: bool) -> None:
    report = Report()
    with servers.s3() as bucket, production(STORAGE_URL=bucket) as site:
        site.serve()
        site.add_worker("quick")
        backlogs(report, site, sessions, nice=nice)
        interviews(report, site)
    report.finish()


if __name__ == "__main__":
    main()
