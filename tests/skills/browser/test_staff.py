"""Issuing links, and uploading a session by page and by command."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from django.urls import reverse

from tests.support import axe, factories
from tests.support.exchange import upload, wav
from tests.support.recording import TABLET, link_for, recorded_by
from tests.support.staff import enrolled, held, mail_server_down, signed_in, url
from voxtrail.interviews.models import PersonalLink, Recording
from voxtrail.staff.services.reminders import send_now
from voxtrail.staff.worklist import worklists
from voxtrail.studies.models import AuditEvent
from voxtrail.studies.roles import Role
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.speech.folders import answer_file
from voxtrail_site.cli import main

ADDRESS = re.compile(r"http://\S+/go/[\w-]+/")


@pytest.fixture
def ada(study):
    identity = {"given_name": "Ada", "email": "ada@example.org"}
    return enrolled(study, identity=identity, remind="participant")


@pytest.fixture
def coordinator(study):
    return factories.member(study, Role.COORDINATOR)


@pytest.fixture
def staff(coordinator):
    return signed_in(coordinator)


def path(name, participant):
    return reverse(f"browser:{name}", args=[participant.pk])


def issue(staff, ada, to):
    given = {"visit": ada.visits.first().pk, "channel": "browser", "to": to}
    return staff.post(path("new-link", ada), given)


def opens(client, text):
    return client.get(urlsplit(ADDRESS.search(text)[0]).path).status_code == 200


def unlinked(study):
    return [list(each.rows) for each in worklists(study) if each.key == "unlinked"] != [[]]


def test_a_printed_link_is_shown_once_and_never_stored(staff, ada, client):
    assert unlinked(ada.study)
    sheet = issue(staff, ada, "print").text
    assert opens(client, sheet)
    assert not unlinked(ada.study)
    secret = ADDRESS.search(sheet)[0].split("/")[-2]
    page = staff.get(url("participant", ada.pk)).text
    assert "Visit 1, Browser: made on" in page
    assert secret not in str([page, *PersonalLink.objects.values(), *AuditEvent.objects.values()])
    staff.post(path("revoke-links", ada))
    assert not opens(client, sheet)


def test_after_a_mailed_link_reminders_carry_one(staff, coordinator, ada, client, mailoutbox):
    issue(staff, ada, "ada@example.org")
    send_now(by=coordinator, visit=ada.visits.first())
    assert [mail.to for mail in mailoutbox] == [["ada@example.org"]] * 2
    assert all(opens(client, mail.body) for mail in mailoutbox)


def test_after_a_printed_link_they_do_not(staff, coordinator, ada, mailoutbox):
    issue(staff, ada, "print")
    send_now(by=coordinator, visit=ada.visits.first())
    assert not ADDRESS.search(mailoutbox[0].body)


def test_a_link_that_cannot_be_mailed_is_not_made(staff, ada, settings):
    assert "Select a valid choice" in issue(staff, ada, "someone@example.org").text
    with mail_server_down(settings):
        assert "did not take it" in issue(staff, ada, "ada@example.org").text
    assert not PersonalLink.objects.exists()


def test_without_consent_to_audio_there_is_no_link_and_no_upload(staff, study, files):
    bob = enrolled(study, consent={"transcripts": True})
    issue(staff, bob, "print")
    assert "not agreed" in send(staff, bob, named=[upload("07.wav", wav())]).text
    assert (PersonalLink.objects.count(), files("recordings")) == (0, [])


def send(staff, participant, **given):
    return staff.post(
        path("upload", participant), {"day": participant.today(), "form": "A"} | given
    )


def places():
    return set(Recording.objects.values_list("answer__item", "part"))


def test_the_examiner_s_script_has_the_next_visit_s_stimuli_and_not_the_key(staff, ada):
    held(ada)
    battery, form = default_battery(), ada.visits.get(number=2).form
    script = staff.get(path("script", ada)).text
    assert f"visit 2: form {form}" in script
    assert " … ".join(battery.form(form).words) in script
    assert battery.parts(13, form)[0].answers[0] not in script
    names = re.findall(r"<code[^>]*>(.+?)</code>", script)
    places = [answer_file(Path(f"{name}.wav"), battery) for name in names]
    assert [(place.item.number, place.part or 1) for place in places] == [
        (item.number, part.number)
        for item in battery.items
        for part in battery.parts(item.number, form)
    ]


def test_staff_are_told_of_a_channel_that_cannot_work_yet(staff, ada, settings):
    def warnings():
        return re.findall(r"VOXTRAIL_\w+", staff.get(url("participant", ada.pk)).text)

    assert warnings() == ["VOXTRAIL_ALEXA_SKILL_ID", "VOXTRAIL_URL"]
    settings.ALEXA_SKILL_ID, settings.SITE_URL = "a skill", "https://study.example.org"
    assert warnings() == []


def test_files_are_placed_by_name_or_one_by_one_and_twice_is_once(staff, ada):
    m4a, webm = recorded_by("safari"), recorded_by("chrome")
    for _ in range(2):
        named = [upload("07.WAV", wav()), upload("05-2.m4a", m4a)]
        loose = upload("Voice memo 3.webm", webm)
        assert send(staff, ada, named=named, item_10=loose, at="09:30").status_code == 302
    session = ada.sessions.get()
    assert (session.visit.number, session.form, session.started_at.hour) == (1, "A", 9)
    assert places() == {(5, 2), (7, None), (10, None)}


def test_each_bad_file_is_named_and_harms_no_other(staff, ada, files):
    def mixed():
        sound = wav(2)
        endless = sound[:24] + (1).to_bytes(4, "little") + sound[28:]  # a sample a second
        bad = {"01.wav": b"", "02.wav": sound[:20_000], "03.mp3": b"words", "04.wav": endless}
        return [upload(*each) for each in (bad | {"07.wav": sound}).items()]

    page = send(staff, ada, named=mixed()).text
    for fault in ("01.wav is empty", "02.wav is cut short", "03.mp3 is", "04.wav is longer than"):
        assert fault in page
    assert (ada.sessions.count(), files("recordings")) == (0, [])
    send(staff, ada, named=mixed(), leave_out_bad="on")
    assert places() == {(7, None)}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["sevens.wav"], "<p>sevens.wav is not named by its item"),
        (["07.wav", "07.wav"], "Two files are named 07.wav"),
        (["07.wav", "7.mp3"], "are the same answer"),
        (["07.wav", "08.wma"], "08.wma is not a WAV"),
        (["40.wav"], "no item 40"),
        ([], "no transcript and no recording"),
    ],
)
def test_files_that_cannot_be_placed_are_refused(staff, ada, names, message):
    assert message in send(staff, ada, named=[upload(name, wav()) for name in names]).text
    assert not ada.sessions.exists()


def test_a_folder_is_added_by_command(ada, tmp_path, monkeypatch):
    monkeypatch.setattr("voxtrail_site.bootstrap.open_installation", lambda: None)
    for name, data in {
        "07.wav": wav(),
        "Q5 part 1.ogg": recorded_by("firefox"),
        "8.wav": b"",
    }.items():
        (tmp_path / name).write_bytes(data)
    given = f"--study {ada.study.code} --participant {ada.code} --date {ada.today()} --form a"
    command = ["upload", str(tmp_path), *given.split()]
    refused = CliRunner().invoke(main, command)
    assert (refused.exit_code, refused.stderr) == (1, f"Error: {tmp_path}/8.wav is empty.\n")
    assert "holds 2 recordings" in CliRunner().invoke(main, [*command, "--leave-out-bad"]).stdout
    assert places() == {(5, 1), (7, None)}


@pytest.mark.browser
def test_the_pages_pass_axe_and_fit_a_tablet(staff, ada, live_server, page, tmp_path):
    link_for(ada)
    cookie = staff.cookies["sessionid"]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    page.set_viewport_size(TABLET)

    def check(name):
        page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
        assert axe.violations(page, ("minor", "moderate", "serious", "critical")) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.goto(live_server.url + url("participant", ada.pk))
    check("participant")
    page.get_by_role("link", name="Upload a session").click()
    check("upload")
    page.goto(live_server.url + path("new-link", ada))
    check("link")
    page.get_by_role("button", name="Make the link").click()
    page.get_by_alt_text("QR code").wait_for()
    check("sheet")
