"""How soon the cohort and participant pages are drawn, at 100 and at 10,000 participants.

The simulated demo study, with its active model, is grown by copying its people. A copy has its
visits, sessions, labels, alerts, cohort line, and whole scores and current results: about 3 GB of
temporary disk at 10,000. It lacks its turns, which neither page reads. Chromium has loaded each
page before, and the clock runs from the start of navigation to the frame after the last chart.
"About a second" is taken as a median of at most 1.25 s. Two numbers as arguments replace the sizes.
"""

import os
import sys
from collections import defaultdict
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from timeit import repeat

from playwright.sync_api import Page, sync_playwright

from benchmarks.growth import grow
from benchmarks.installation import scratch_installation
from benchmarks.report import Report
from tests.support import needs, servers
from tests.support.browser import QUIET
from voxtrail_site import processes

SIZES = [int(size) for size in sys.argv[1:]] or [100, 10_000]
WARM_UPS, LOADS = 3, 9
ABOUT_A_SECOND = 1.25

STOPWATCH = """
window.drawn = new Promise((resolve) => {
  const look = () => {
    const charts = [...document.querySelectorAll(".chart")];
    const done = charts.length && charts.every((chart) => chart.querySelector(".trace .point"));
    requestAnimationFrame(done ? () => resolve(performance.now() / 1000) : look);
  };
  look();
});
"""


def seconds_to_draw(page: Page, address: str) -> float:
    times = []
    for _ in range(WARM_UPS + LOADS):
        page.goto("about:blank")
        page.goto(address, wait_until="commit")
        times.append(page.evaluate("window.drawn"))
    return median(times[WARM_UPS:])


def measure() -> dict[str, list[float]]:
    from django.conf import settings
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    from voxtrail.accounts.models import User
    from voxtrail.results.models import Summary
    from voxtrail_dashboards.handlers import refresh_groups
    from voxtrail_site.demo.logins import logins
    from voxtrail_site.demo.study import demo_study

    study = demo_study()
    logins(study)
    originals = list(study.participants.values_list("pk", flat=True))
    paths = {
        "Cohort": reverse("dashboard:cohort", args=[study.code]),
        "Participant": reverse("dashboard:participant", args=[Summary.objects.latest("need").pk]),
    }
    client, port = Client(SERVER_NAME="127.0.0.1"), servers.free_port()
    site = f"http://127.0.0.1:{port}"
    found: dict[str, list[float]] = defaultdict(list)
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in this thread
    with (
        servers.running(processes.web(f"127.0.0.1:{port}")),
        TemporaryDirectory() as profile,
        sync_playwright() as playwright,
    ):
        servers.wait_for(lambda: servers.listening(port), "the web server")
        # With a profile, as a user has: a private window keeps no compiled code between loads.
        browser = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=needs.program("chromium", "chromium-browser", "google-chrome"),
            args=QUIET,
            viewport={"width": 1366, "height": 900},
        )
        browser.add_init_script(STOPWATCH)
        for size in SIZES:
            print(f"Growing the study to {size:,} participants", file=sys.stderr)
            grow(originals, size, without=["Turn", "Answer"])
            began = perf_counter()
            refresh_groups()
            found["groups"].append(perf_counter() - began)
            for name, path in paths.items():
                client.force_login(User.objects.get(email="clinician@demo.example"))
                with CaptureQueriesContext(connection) as queries:
                    if client.get(path).status_code != 200:
                        raise SystemExit(f"{path} could not be served.")
                found[f"{name} queries"].append(len(queries))
                cookie = client.cookies[settings.SESSION_COOKIE_NAME]
                browser.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site}])
                found[name].append(seconds_to_draw(browser.pages[0], site + path))
            client.force_login(User.objects.get(email="researcher@demo.example"))
            models = partial(client.get, reverse("dashboard:models", args=[study.code]))
            found["Models"].append(median(repeat(models, number=1, repeat=LOADS)))
        browser.close()
    return found


def main() -> None:
    with scratch_installation():
        found = measure()
    report = Report()
    for name in ("Cohort", "Participant"):
        for size, seconds in zip(SIZES, found[name], strict=True):
            report.at_most(
                f"{name} page drawn, {size:,} participants", seconds, ABOUT_A_SECOND, "s"
            )
        small, large = found[name]
        report.at_most(f"{name} page, large study over small", large / small, 1.5, "x")
        few, many = found[f"{name} queries"]
        report.note(f"{name} page, queries", few)
        report.at_most(f"{name} page, difference in queries", abs(many - few), 0)
    for size, seconds in zip(SIZES, found["Models"], strict=True):
        report.note(f"Models page served, {size:,} participants", seconds, "s")
    report.note("Group trajectories of the large study, in the worker", found["groups"][-1], "s")
    report.finish()


if __name__ == "__main__":
    main()
