from statistics import fmean, stdev

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from scipy.stats import t

from tests.support import dashboard, factories
from tests.support.dashboard import FAILING, callback, components, url
from voxtrail.interviews.models import Alert
from voxtrail.results.models import Result, Summary
from voxtrail.results.services import review
from voxtrail_analytics.longitudinal.reliable import Standing
from voxtrail_dashboards import handlers

pytestmark = pytest.mark.usefixtures("clinician")
LOWER = {14: "I don't know"}


def listed(client, study, query=""):
    tree = callback(client, "cohort", study.code, query).json()["response"]["cohort"]["children"]
    return [link["children"] for link in components(tree, "A") if "participants" in link["href"]]


def test_it_ranks_searches_filters_and_sorts(client, study):
    cohort = study.cohorts.create(name="Clinic")
    dashboard.followed(study, code="A")
    dashboard.followed(study, {}, {7: "next question"}, code="B", cohort=cohort)
    dashboard.declining(study, code="C", identity={"given_name": "Zoë", "family_name": "O'Hara"})
    dashboard.followed(factories.study(), code="ELSEWHERE")

    assert listed(client, study) == ["C", "B", "A"]
    assert listed(client, study, "order=code") == ["A", "B", "C"]
    assert listed(client, study, "search=o'hara+Zo") == ["C"]
    assert listed(client, study, "search=%25") == []
    assert listed(client, study, "status=declined") == listed(client, study, "only=alerts") == ["C"]
    assert (
        listed(client, study, "only=gaps") == listed(client, study, f"cohort={cohort.pk}") == ["B"]
    )
    assert listed(client, study, "status=x&cohort=x&order=x&page=x&search=%00") == ["C", "B", "A"]


def test_it_pages_in_the_same_number_of_queries(client, study):
    def queries():
        handlers.refresh_groups()
        with CaptureQueriesContext(connection) as seen:
            assert client.get(url("cohort", study.code)).status_code == 200
        return len(seen)

    dashboard.followed(study, code="P00")
    few = queries()
    for number in range(1, 17):
        dashboard.followed(study, code=f"P{number:02}")
    assert queries() == few
    assert listed(client, study, "order=code&page=2") == ["P15", "P16"]


def test_a_group_has_its_mean_and_a_t_interval(client, study):
    animals = ["dog", "cat", "cow", "pig", "hen", "owl", "fox", "elk", "yak", "ape"]
    for count in (2, 3, 5, 8, 10):
        dashboard.followed(study, {16: " ".join(animals[:count])})
    band, line = dashboard.figures(client.get(url("cohort", study.code)))["groups"]["data"]
    values = list(Result.objects.values_list("composite", flat=True))
    reach = t.ppf(0.975, 4) * stdev(values) / 5**0.5
    assert line["y"] == pytest.approx([fmean(values)])
    assert band["y"] == pytest.approx([fmean(values) + reach, fmean(values) - reach], abs=0.002)


def test_the_way_in_follows_the_role(client, study):
    assert client.get(url("home")).url == url("cohort", study.code)
    assert "Nobody is enrolled yet" in client.get(url("cohort", study.code)).text
    client.force_login(factories.member(study, factories.Role.RESEARCHER))
    assert client.get(url("home")).url == url("models", study.code)
    client.force_login(factories.member(study, factories.Role.ASSESSOR))
    assert "No results to show you" in client.get(url("home")).text


def test_a_fresh_drop_outranks_alerts_that_later_sessions_overtook(client, study):
    silent = dict.fromkeys((12, 13, 14, 15), "next question")
    people = {
        "DECLINED": ([{}, {}, FAILING], Standing.DROPPED, ["sudden_drop"]),
        "LOWER": ([{}, {}, LOWER], Standing.UNCONFIRMED, []),
        "NEW_GAP": ([{}, {}, silent], Standing.STABLE, ["new_gaps"]),
        "OLD_GAP": ([{}, silent, {}], Standing.STABLE, ["new_gaps"]),
        "STABLE": ([{}, {}, {}], Standing.STABLE, []),
    }
    for code, (visits, standing, alerts) in reversed(people.items()):
        line = Summary.objects.get(participant=dashboard.followed(study, *visits, code=code))
        assert (line.standing, line.alerts) == (standing, alerts), code
    assert listed(client, study) == list(people)

    reviewer = factories.member(study, factories.Role.CLINICIAN)
    review.close(by=reviewer, alert=Alert.objects.get(kind="sudden_drop"), text="Seen.")
    assert listed(client, study) == ["LOWER", "NEW_GAP", "OLD_GAP", "DECLINED", "STABLE"]
