"""From an empty installation to an erasure, in Chromium, with axe-core on the way."""

from urllib.parse import urlsplit

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.support import axe, factories
from tests.support.staff import authenticator_code, days_ago
from voxtrail.accounts.services import setup_link
from voxtrail.interviews.services.linking import Device, link_device
from voxtrail.studies.models import Identity, Label, Participant

NAME = "=1+1 <b>Quillon</b>"


@pytest.mark.browser
def test_a_coordinator_s_whole_job(live_server, page, settings, mailoutbox, tmp_path):
    settings.REQUIRE_TWO_FACTOR = True
    found = []

    def press(name, role="button"):
        page.get_by_role(role, name=name, exact=True).first.click()

    def follow(name):
        press(name, "link")

    def fill(fields):
        for label, value in fields.items():
            page.get_by_label(label).first.fill(value)

    def see(text):
        expect(page.locator("main")).to_contain_text(text, timeout=20_000)
        found.extend(axe.violations(page))

    # The first account.
    page.goto(live_server.url + urlsplit(setup_link()).path)
    see("Welcome to Voxtrail")
    password = {"Password": factories.PASSWORD}
    fill({"Your name": "Coordinator", "Your email": "c@example.org", **password})
    fill({"Password again": factories.PASSWORD})
    press("Create my account")
    see("Set up two-factor sign-in")
    fill({"Authenticator code": authenticator_code(page.inner_text("#authenticator-key"))})
    press("Turn it on")
    see("Recovery codes")
    follow("Continue")

    # Create a study.
    see("Start with a study")
    follow("New study")
    fill({"Name": "Memory at home", "Short code": "memory"})
    fill({"Link to the Alexa skill": "https://example.org/skill"})
    press("Create the study")
    see("Getting ready")

    # Import a roster.
    roster = tmp_path / "roster.csv"
    roster.write_text(
        "ID,First name,DOB,Education,Email,Enrolled\n"
        f"007,{NAME},1948-03-25,12,q@example.org,{days_ago(5)}\n"
        f"008,Other,1950-07-14,16,,{days_ago(0)}\n"
    )
    follow("Open Participants")
    see("Nobody is enrolled yet")
    follow("Import a roster")
    page.set_input_files("input[type=file]", roster)
    press("Upload and preview")
    page.wait_for_load_state()
    factories.run_jobs()
    see("2 to add")
    press("Import")
    page.wait_for_load_state()
    factories.run_jobs()
    follow("See the participants")
    follow("007")
    expect(page.get_by_role("heading", level=1)).to_contain_text(NAME)

    # Record consent.
    see("no interview can be held")
    follow("Record consent")
    page.get_by_label("Transcripts").check()
    press("Record consent")
    see("Taking part")

    # Link a device. Only Amazon can sign for a real study, so the code goes to the skill's service.
    follow("Link code and sheet")
    press("Make the sheet")
    see(f"Welcome, {NAME}")
    expect(page.get_by_alt_text("QR code")).to_be_visible()
    echo = Device.named("account", "echo", real=True)
    link_device(device=echo, code=page.inner_text(".link-code"), at=timezone.now())
    follow("007")
    expect(page.locator("main")).to_contain_text("An Echo was linked")

    # Enter a MoCA.
    follow("Enter a label")
    fill({"MoCA total": "24"})
    press("Save")
    expect(page.locator("main")).to_contain_text("25 (24 + 1 for education)")

    # Chase the overdue visit.
    follow("Worklist")
    expect(page.get_by_role("heading", level=2)).to_have_text("Overdue")
    press("Remind 007")
    see("007 has been reminded")
    assert (mailoutbox[-1].to, NAME in mailoutbox[-1].body) == (["q@example.org"], True)
    follow("Add a note")
    fill({"Note": "Rang: away until next week."})
    press("Save")
    follow("Reschedule")
    fill({"New due date": str(days_ago(-95)), "Reason": "Away"})
    press("Reschedule")
    see("when Visit 2 opens")
    fill({"New due date": str(days_ago(-7))})
    press("Reschedule")
    see("Nothing to do here")

    # Withdraw, and erase.
    follow("1 Due")
    follow("007")
    follow("Record an exit")
    page.get_by_label("Withdrew").check()
    press("Record the exit")
    see("Not expected")
    follow("Erase")
    fill({"To confirm": "007"})
    press("Erase for good")
    see("The participant is erased")
    follow("Audit")
    see("Participant erased")

    assert list(Participant.objects.values_list("code", flat=True)) == ["008"]
    assert (Identity.objects.get().given_name, Label.objects.count()) == ("Other", 0)
    assert "Away" not in page.inner_text("main")
    assert found == []
