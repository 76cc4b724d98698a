"""What an Alexa turn costs beside the least that any Django view must do to keep something.

Both go through the same WSGI handler, middleware and database, one after the other. The turns are
those of simulated participants' whole interviews; signing is Amazon's work and is not timed.
"""

import io
import statistics
import time
from dataclasses import dataclass, field
from typing import Any

from benchmarks.installation import scratch_installation
from benchmarks.report import Report
from benchmarks.scoring_speed import score_table

INTERVIEWS = 12
COHORTS = (35, 3_500)

urlpatterns: list[Any] = []


@dataclass
class Site:
    """Posts to the skill, and after each turn to the bare view, timing both."""

    application: Any
    turns: list[float] = field(default_factory=list)
    bare: list[float] = field(default_factory=list)

    def post(self, body: bytes, headers: dict[str, str]) -> bytes:
        reply = self._request("/alexa/", body, headers, self.turns)
        self._request("/bare/", b"", {}, self.bare)
        return reply

    def _request(
        self, path: str, body: bytes, headers: dict[str, str], times: list[float]
    ) -> bytes:
        environ = {f"HTTP_{name.upper().replace('-', '_')}": text for name, text in headers.items()}
        environ |= {"REQUEST_METHOD": "POST", "PATH_INFO": path, "HTTP_HOST": "localhost"}
        environ |= {"CONTENT_TYPE": "application/json", "CONTENT_LENGTH": str(len(body))}
        stream = {"wsgi.input": io.BytesIO(body), "wsgi.url_scheme": "http"}
        start = time.perf_counter()
        response = self.application(environ | stream, lambda *_: None)
        response.close()
        times.append(time.perf_counter() - start)
        assert response.status_code == 200, response.content
        return response.content


def turn_cost(report: Report) -> None:
    with scratch_installation():
        from django.db import connection
        from django.test.utils import CaptureQueriesContext

        from voxtrail.studies.gate import OPERATOR
        from voxtrail.studies.services.studies import create_study

        site = Site(_application())
        study = create_study(by=OPERATOR, code="bench", name="Benchmark", simulated=True)
        queries = []
        for size in COHORTS:
            _grow(study, size)
            with CaptureQueriesContext(connection) as captured:
                _interview(site, study, 0)
            queries.append(_commonest_count(captured.captured_queries))
        report.note("queries in the usual turn, BEGIN and COMMIT aside", queries[0])
        report.at_most("extra queries at 3,500 participants", queries[1] - queries[0], 0)

        turn, bare, slow = _measure(site, study)
        report.note("median turn, signature check included", turn, "ms")
        report.note("95th percentile of turns", slow, "ms")
        report.note("median bare view that commits one row", bare, "ms")
        report.at_most("turn against bare view", turn / bare, 5, "x")

        # Waiting for the disk is common to both, and a slow disk flatters the ratio.
        connection.cursor().execute("PRAGMA synchronous=OFF")
        turn, bare, _ = _measure(site, study)
        report.note("the same with neither waiting for the disk", turn / bare, "x")


def _application() -> Any:
    from django.conf import settings
    from django.contrib.auth.decorators import login_not_required
    from django.core.handlers.wsgi import WSGIHandler
    from django.http import HttpRequest, JsonResponse
    from django.urls import path
    from django.utils import timezone
    from django.views.decorators.csrf import csrf_exempt

    from voxtrail.interviews.models import WrongCode
    from voxtrail_site.demo.visitor import authority
    from voxtrail_skills.alexa.views import alexa_urls

    @login_not_required
    @csrf_exempt
    def bare(request: HttpRequest) -> JsonResponse:
        WrongCode.objects.create(account="a", device="d", at=timezone.now())  # the smallest table
        return JsonResponse({})

    urlpatterns.extend([path("bare/", bare), *alexa_urls(authority().verifier())])
    settings.ROOT_URLCONF = __name__
    return WSGIHandler()


def _measure(site: Site, study: Any) -> tuple[float, float, float]:
    site.turns.clear()
    site.bare.clear()
    for number in range(INTERVIEWS):
        _interview(site, study, number)
    slow = statistics.quantiles(site.turns, n=20)[-1]
    return 1000 * statistics.median(site.turns), 1000 * statistics.median(site.bare), 1000 * slow


def _interview(site: Site, study: Any, number: int) -> None:
    from django.utils import timezone

    from voxtrail.interviews.models import WrongCode
    from voxtrail.interviews.services.linking import issue_link_code
    from voxtrail.studies.gate import OPERATOR
    from voxtrail.studies.services.participants import enrol, record_consent
    from voxtrail_analytics.battery.definition import default_battery
    from voxtrail_analytics.battery.interview import Event, State, step
    from voxtrail_analytics.battery.interview.respondent import Respondent
    from voxtrail_analytics.simulation import Scenario, simulate_cohort
    from voxtrail_site.demo.visitor import authority
    from voxtrail_skills.alexa.local import Echo

    now, code = timezone.now(), f"B{study.participants.count()}"
    participant = enrol(by=OPERATOR, study=study, code=code, enrolled_on=now.date(), timezone="UTC")
    record_consent(
        by=OPERATOR, participant=participant, version="1", signed_on=now.date(), transcripts=True
    )
    WrongCode.objects.all().delete()
    form = participant.visits.first().form
    person = simulate_cohort(INTERVIEWS, 1, 0, Scenario(skipping=0))[number]
    respondent = Respondent(lambda item, part: person.speak(1, item, part, form, now), now)

    # What they will say is worked out first, so that nothing else runs between requests.
    script = [issue_link_code(by=OPERATOR, participant=participant).code, "yes", "no"]
    result = step(default_battery(), State(form=form), Event.opened(now))
    while event := respondent(result):
        script.append(event.text)
        result = step(default_battery(), result.state, Event.said(event.text, now))

    echo = Echo(site.post, authority())
    echo.open()
    for words in script:
        echo.say(words)
    assert participant.sessions.get().status == "complete"


def _grow(study: Any, size: int) -> None:
    """Add people, each with a linked Echo and a session of a hundred turns."""
    from django.utils import timezone

    from voxtrail.interviews.models import DeviceLink, Session, Turn
    from voxtrail.studies.models import Participant

    now = timezone.now()
    people = Participant.objects.bulk_create(
        Participant(study=study, code=f"C{n}", enrolled_on=now.date(), form_start=0, form_step=1)
        for n in range(study.participants.count(), size)
    )
    DeviceLink.objects.bulk_create(
        DeviceLink(participant=each, account=each.code, device="d", linked_at=now)
        for each in people
    )
    for session in Session.objects.bulk_create(
        Session(participant=each, battery_id=study.battery_id, started_at=now) for each in people
    ):
        Turn.objects.bulk_create(Turn(session=session, request_id=n, at=now) for n in range(100))


def _commonest_count(queries: list[dict[str, str]]) -> int:
    """The number of statements in most of the transactions."""
    log = "\0".join(query["sql"].split()[0] for query in queries)
    return statistics.mode(each.split("COMMIT")[0].count("\0") - 1 for each in log.split("BEGIN"))


if __name__ == "__main__":
    report = Report()
    score_table(report)
    turn_cost(report)
    report.finish()
