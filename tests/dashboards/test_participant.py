import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support import dashboard, factories, results
from tests.support.dashboard import FAILING, figures, url
from tests.support.interviews import hold_session
from voxtrail.interviews.services.pieces import CUT
from voxtrail.jobs.models import Job
from voxtrail.jobs.services import enqueue
from voxtrail.results.models import Summary
from voxtrail.results.selectors import History
from voxtrail_analytics.longitudinal.reliable import COMPOSITE, DOMAINS, Outcome
from voxtrail_dashboards import series

pytestmark = pytest.mark.usefixtures("clinician")


def test_it_says_what_changed_and_why_with_no_model_or_audio(client, study):
    person = dashboard.declining(study)
    page = client.get(url("participant", person.pk))
    assert results.result(dashboard.latest(person)).assessment["summary"] in page.text
    assert "10 →</span> <strong>0 of 10" in page.text
    assert "no active model" in page.text
    assert figures(page).keys() == {"trajectory", "domains"}

    profile = figures(client.get(url("saliency", person.pk)))["map"]["data"][-1]
    assert len(profile["r"]) == 17
    assert None not in profile["r"]


def test_an_unavailable_axis_has_no_point_and_says_why(client, study):
    person = dashboard.followed(study, {})
    page = client.get(url("saliency", person.pk), {"map": "ovbm"})
    assert figures(page)["map"]["data"][-1]["r"][:8] == [None] * 8
    assert figures(page)["heat"]["data"][0]["z"][:8] == [[None]] * 8
    assert "Needs a recording" in page.text


def test_every_point_leads_to_its_answers(client, study):
    person = dashboard.declining(study)
    addresses = {
        address
        for tab in ("participant", "saliency")
        for figure in figures(client.get(url(tab, person.pk))).values()
        for trace in figure["data"]
        if trace.get("mode") == "lines+markers" or trace.get("type") == "bar"
        for address in trace["customdata"]
    }
    session = dashboard.latest(person)
    assert url("answer", session.pk, 14) in addresses
    fluency = f"{url('session', session.pk)}?items=16,17"
    assert fluency in addresses
    assert [each.item.number for each in client.get(fluency).context["answers"]] == [16, 17]


def test_a_point_is_outside_its_band_exactly_when_change_is_reliable(study):
    # The baseline lacks items that later sessions have, so the two rest on different items.
    gaps = dict.fromkeys((3, 7, 16), "next question")
    history = History(dashboard.followed(study, gaps, {16: "dog"}, FAILING, {}))
    banded = [
        level
        for scale in (COMPOSITE, *DOMAINS)
        for run in series.levels(history.sittings, scale.key)
        for level in run
        if level.band
    ]
    assert any(level.value != pytest.approx(level.change.observed) for level in banded)
    for level in banded:
        inside = level.band[0] <= level.value <= level.band[1]
        assert inside == (level.change.outcome == Outcome.NO_CHANGE)


def test_the_time_axis_marks_missed_visits_switches_and_notes(client, study):
    person = dashboard.followed(study, {}, None, {})
    results.sit(person, 4)
    factories.run_jobs()
    note = {"kind": "illness", "on": "2024-07-01", "text": '<a href="//x">Flu</a>'}
    assert client.post(url("note", person.pk), note).status_code == 302

    traces = figures(client.get(url("participant", person.pk)))["trajectory"]["data"]
    marks = {trace["name"]: trace for trace in traces if "name" in trace}
    assert marks["Missed visit"]["x"][0] == str(person.visits.get(number=2).due_on)
    assert "From Alexa to Upload" in marks["Channel switch"]["hovertext"][0]
    assert "&lt;a href" in marks["Illness"]["hovertext"][0]
    lines = [trace["x"] for trace in traces if trace["mode"] == "lines+markers"]
    assert [len(days) for days in lines] == [2, 1]


def test_a_pair_runs_forward_and_ignores_sessions_of_others(client, study):
    person, other = dashboard.declining(study), dashboard.followed(study, {})
    first, second, third = person.sessions.order_by("started_at").values_list("pk", flat=True)

    def pair(**query):
        return tuple(client.get(url("change", person.pk), query).context["pair"].values())

    assert pair() == pair(earlier=dashboard.latest(other).pk, later="x") == (first, third)
    assert pair(earlier=third, later=second) == (second, third)
    same = client.get(url("change", person.pk), {"earlier": first, "later": first})
    assert "Choose two different sessions" in same.text
    cells = figures(client.get(url("change", person.pk)))["reliable"]["data"][0]["text"]
    assert [["▼" in cell for cell in row] for row in cells] == [[False, True], [False, True]]


@pytest.mark.parametrize("visits", [[], [dict.fromkeys(range(1, 19), "next question")]])
def test_every_tab_opens_with_nothing_to_plot(client, study, visits):
    person = dashboard.followed(study, *visits)
    for tab in ("participant", "saliency", "change", "answers", "report"):
        assert client.get(url(tab, person.pk), follow=True).status_code == 200


def test_pending_and_failed_work_are_told(client, participant):
    factories.run_jobs()
    assert "may be out of date" not in client.get(url("participant", participant.pk)).text
    enqueue("results.update", participant.pk)
    assert "being computed" in client.get(url("participant", participant.pk)).text
    assert client.get(url("progress", participant.pk)).json() == {"pending": True}
    Job.objects.update(error="KeyError")
    assert "could not be computed" in client.get(url("participant", participant.pk)).text
    assert client.get(url("progress", participant.pk)).json() == {"pending": False}


def test_a_recording_that_has_yet_to_be_cut_is_pending_work(client, participant):
    session = hold_session(participant)
    factories.run_jobs()
    enqueue(CUT, session.pk)
    assert client.get(url("progress", participant.pk)).json() == {"pending": True}


@pytest.mark.parametrize("tab", ["participant", "saliency", "change"])
def test_more_sessions_take_no_more_queries(client, study, tab):
    counts = set()
    for person in dashboard.followed(study, {}, {}), dashboard.followed(study, {}, {}, {}, FAILING):
        with CaptureQueriesContext(connection) as seen:
            client.get(url(tab, person.pk))
        counts.add(len(seen))
    assert len(counts) == 1


def test_a_sparkline_never_crosses_a_channel_switch(study):
    person = dashboard.followed(study, {}, {})
    results.sit(person, 3)
    factories.run_jobs()
    *before, latest = Summary.objects.get(participant=person).sparkline
    assert before == [None, None]
    assert latest == results.result(dashboard.latest(person)).composite
