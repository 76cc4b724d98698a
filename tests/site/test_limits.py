"""Every stated limit is the code's, and input past it is refused. A benchmark times that."""

import tracemalloc
from pathlib import Path
from zipfile import ZIP_BZIP2, BadZipFile, ZipFile

import pytest
from click.testing import CliRunner
from django.urls import reverse

from tests.support import factories
from tests.support.limits import Outcome
from tests.support.limits.bodies import BODIES, DEEP
from tests.support.limits.files import FILES, numbered, xlsx, zipped
from tests.support.limits.rates import RATES
from tests.support.limits.site import capped_site, form
from voxtrail_analytics.archives import BoundedZip
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.tables import read_table
from voxtrail_site.cli import main

pytestmark = pytest.mark.xdist_group("limits")


def each_attempt(limits):
    named = {f"{limit.what}: {each.name}": each for limit in limits for each in limit.attempts}
    return pytest.mark.parametrize("attempt", named.values(), ids=named)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with capped_site(tmp_path_factory.mktemp("limits")) as running:
        yield running


def test_the_documented_limits_are_those_of_the_code():
    page = (Path(__file__).parents[2] / "docs/security.md").read_text()
    table = page.partition("## Limits")[2].partition("\n## ")[0]
    rows = [line.split(" | ") for line in table.splitlines() if line.startswith("| ")][1:]
    stated = {what.removeprefix("| "): figures for what, figures, _ in rows}
    assert stated == {limit.what: limit.figures for limit in BODIES + FILES + RATES}


@each_attempt(BODIES)
def test_a_request_past_a_limit_is_refused(site, attempt):
    outcome = attempt.make(site)
    assert attempt.refused(outcome), outcome


def test_a_request_just_within_a_limit_is_read(site):
    assert "levels" not in site.api("cohorts/", DEEP.replace(b"[[]]", b"")).text
    assert site.api("cohorts/", b'{"name": "Wide"}'.ljust(1_000_000)).status == 201
    fields = {"kind": "participants", "uploads": ("a.csv", b"code\n" + b"\n" * 3_000_000)}
    assert site.page("/studies/{study}/imports/", *form(fields)).status == 302


def test_the_server_logs_no_secret_of_a_request_that_it_refuses(site):
    site.send(f"{site.link}?{'a' * 5000}")
    site.send(site.link, method="BAD METHOD")
    site.api("cohorts/", headers={"Host": "other.test"})
    site.page(site.link, headers={"Bad Header": site.token})
    site.send("/livez", method="GET")
    log = site.log.read_text()
    assert log.count('"WARNING"') >= 2
    for secret in (site.link.split("/")[2], site.token, site.cookie.partition("=")[2]):
        assert secret not in log


@each_attempt(FILES)
def test_a_file_past_a_limit_is_refused_in_one_line(attempt, tmp_path):
    def run(arguments):
        result = CliRunner().invoke(main, arguments)
        return Outcome(result.exit_code, result.stderr, 0)

    outcome = attempt.make(run, tmp_path)
    assert attempt.refused(outcome), outcome
    assert len(outcome.text.splitlines()) == 1


@pytest.mark.parametrize(
    "table",
    [
        b"a,b\n1,2\n3,4\n" + b",\r\n" * 9,
        b'a,b\r1,"two\r\r\rlines"\r3,4\r',
        numbered(3),
    ],
    ids=["empty rows", "line breaks in a cell", "workbook"],
)
def test_only_rows_count_towards_the_limit_on_rows(table):
    assert len(read_table(table, max_rows=2)) == 2
    with pytest.raises(InputError, match="more than 1 rows"):
        read_table(table, max_rows=1)


def test_a_workbook_cannot_name_a_row_that_would_take_for_ever_to_reach():
    with pytest.raises(InputError, match="rows"):
        read_table(xlsx(b"<row r='1'><c><v>1</v></c></row><row r='999999999999'/>"), max_rows=5)


def test_an_archive_that_understates_its_size_is_not_unpacked(tmp_path):
    (path := tmp_path / "a.zip").write_bytes(zipped({"a": bytes(20_000_000)}, stating=100))
    tracemalloc.start()
    with path.open("rb") as file, pytest.raises(BadZipFile):
        BoundedZip(file, "It").read("a")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000

    with ZipFile(path, "w", ZIP_BZIP2) as archive:
        archive.writestr("a", "b")
    with path.open("rb") as file, pytest.raises(InputError, match="Deflate"):
        BoundedZip(file, "It")


def test_uploads_from_pages_are_rationed_by_person(client, settings, study):
    settings.ACCOUNT_RATE_LIMITS = {"upload": "2/h/user"}
    path = reverse("exchange:imports", args=[study.code])
    for _ in range(2):
        client.force_login(factories.member(study, factories.Role.COORDINATOR))
        assert [client.post(path).status_code for _ in range(3)] == [200, 200, 429]
        assert client.get(path).status_code == 200
