import os
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.urls import reverse

from tests.support import axe, factories
from tests.support.exchange import followed, put
from tests.support.staff import signed_in
from voxtrail.studies.roles import Role

ROSTER = """ID;Name;DOB;Gender;Education;Site
007;Ada Okafor;03/04/1950;2;12,5;North
008;=1+1 <b>;07/08/1947;1;16;North
009;Ruth Lindqvist;11/10/1944;2;9;South
"""


@pytest.mark.browser
def test_from_a_spreadsheet_to_a_download_on_accessible_pages(
    live_server, page, tmp_path, settings
):
    study = factories.study()
    person = followed(study, visits=1)
    user = factories.member(study, Role.COORDINATOR, Role.CUSTODIAN, Role.MANAGER)
    cookie = signed_in(user).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])

    def visit(name, argument):
        page.goto(live_server.url + reverse(f"exchange:{name}", args=[argument]))

    def inspect(name):
        assert axe.violations(page) == []
        if folder := os.environ.get("VOXTRAIL_TEST_SCREENSHOTS"):
            for width in (820, 1366):
                page.set_viewport_size({"width": width, "height": 600})
                page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def send(content):
        visit("imports", study.code)
        inspect("imports")
        page.get_by_label("Files", exact=True).set_input_files(put(tmp_path, "roster.csv", content))
        press("Upload and preview")

    send(ROSTER.replace(";16;", ";sixteen;"))
    page.get_by_role("heading", name="1 problem").wait_for()
    inspect("problems")
    send(ROSTER)
    for question, answer in (("03/04/1950", "The day"), ("“1”", "male"), ("“2”", "female")):
        page.get_by_role("group", name=question).get_by_label(answer, exact=True).check()
    press("Check again")
    page.get_by_role("cell", name="1947-08-07").wait_for()
    page.get_by_text("Which column holds what").click()
    inspect("preview")
    press("Import")
    factories.run_jobs()
    page.get_by_role("link", name="See the participants").wait_for()
    assert study.participants.get(code="008").identity.full_name == "=1+1 <b>"

    visit("exports", study.code)
    page.get_by_label("Name").fill("Interim analysis")
    press("Freeze the data")
    page.get_by_text("being frozen").wait_for()
    press("Make the export")
    factories.run_jobs()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert person.export_id.encode() in ZipFile(download.value.path()).read("sessions.csv")
    inspect("export")
    for name, argument in (
        ("exports", study.code),
        ("retention", study.code),
        ("erase", person.pk),
    ):
        visit(name, argument)
        inspect(name)
