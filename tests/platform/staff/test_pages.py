"""What holds for every staff page."""

import csv
import io
import re
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from tests.support import axe, factories
from tests.support.alexa import new_echo
from tests.support.staff import confirmed, days_ago, enrolled, held, signed_in, url
from voxtrail.interviews.services.alerts import raise_alert
from voxtrail.studies.models import AuditEvent
from voxtrail.studies.roles import Role
from voxtrail.studies.services import labels, members, notes, studies, tokens
from voxtrail_analytics.battery.definition import battery_text

NAME = "=1+1 <b>Zed</b>"
M, C, D, A, R, U = Role  # manager, coordinator, clinician, assessor, researcher, custodian
LISTS = [
    "urgent",
    "overdue",
    "due",
    "interrupted",
    "consent",
    "unlinked",
    "audio",
    "label",
    "finished",
]

# The pages, by what it takes to name their subject. tests/site/test_routes.py has who opens them.
PAGES = {
    "study": "study new-token settings edit-settings battery download-battery add-cohort "
    "add-variable members invite audit download-audit participants worklist enrol appoint-manager",
    "member": "roles",
    "cohort": "rename-cohort remove-cohort",
    "variable": "edit-variable remove-variable",
    "invitation": "resend-invitation revoke-invitation",
    "token": "revoke-token",
    "person": "participant add-label add-note edit-participant consent exit reinstate sheet unlink",
    "label": "correct-label remove-label",
    "note": "remove-note",
    "visit": "reschedule redo remind",
    "session": "void restore reassign",
    "nothing": "administration activity new-study test-mail work retry-jobs",
    "account": "account reset-factor password-link",
}


@pytest.fixture
def site(db):
    """A study with one of everything, all of it named so as to catch unescaped text."""
    study = factories.study(name=NAME, contact=NAME, skill_url="https://example.org/<b>")
    staff = factories.member(study, M, C, D)
    staff.name, staff.is_administrator = NAME, True
    staff.save()
    by = {"by": staff}
    cohort = studies.add_cohort(**by, study=study, name=NAME)
    variable = studies.add_variable(**by, study=study, name="arm", label=NAME, choices=[NAME])
    identity = {"given_name": NAME, "phone": NAME, "partner_name": NAME, "email": "z@example.org"}
    person = enrolled(
        study, 368, code=NAME, cohort=cohort, identity=identity, variables={"arm": NAME}
    )
    session = held(person)
    label = labels.enter_label(**by, participant=person, assessed_on=days_ago(0), moca_raw=21)
    note = notes.add_note(**by, participant=person, kind="illness", on=days_ago(0), text=NAME + "!")
    raise_alert(participant=person, kind="distress", message=NAME + "?", at=timezone.now())
    members.invite(**by, study=study, email="new@example.org", roles=["assessor"])
    tokens.create_token(**by, study=study, name=NAME, permissions=[])
    rows = {
        **{"cohort": cohort, "variable": variable, "person": person, "session": session},
        **{"label": label, "note": note, "visit": person.visits.get(number=5), "account": staff},
        **{"invitation": study.invitations.get(), "token": study.tokens.get()},
    }
    args = {name: [row.pk] for name, row in rows.items()}
    args |= {"nothing": [], "study": [study.code], "member": [study.code, staff.pk]}
    paths = [url(name, *args[of]) for of, names in PAGES.items() for name in names.split()]
    return SimpleNamespace(study=study, staff=staff, paths=paths, **rows)


def test_names_stay_text_and_every_page_carries_the_warning(site):
    client, worklist = confirmed(site.staff), url("worklist", site.study.code)
    others = [url("studies"), url("tokens"), *(f"{worklist}?list={key}" for key in LISTS)]
    pages = [client.get(path) for path in [*site.paths, *others]]
    pages.append(client.post(url("sheet", site.person.pk)))
    pages = [p for p in pages if p.status_code == 200 and p["Content-Type"].startswith("text/html")]
    assert len(pages) > 40
    for page in pages:
        assert "=1+1 &lt;b&gt;Zed" in page.text
        assert "<b>" not in page.text, page.request["PATH_INFO"]
        assert "Research use only. Not a diagnosis." in page.text


def test_any_form_sent_empty_or_full_of_nonsense_is_answered_in_words(site):
    client = confirmed(site.staff)
    for path in site.paths:
        page = client.get(path)
        form = page.context.get("form") if page.context else None
        for value in ("", "9" * 30, "0001-01-01", "a\0") if form and form.fields else ():
            assert client.post(path, dict.fromkeys(form.fields, value)).status_code < 500
            if "page" in page.context:
                query = dict.fromkeys([*form.fields, "page"], value)
                assert client.get(path, query).status_code == 200


def test_an_assessor_sees_labels_but_nothing_that_hints_at_results(site):
    page = signed_in(factories.member(site.study, A)).get(url("participant", site.person.pk)).text
    assert "MoCA and diagnoses" in page
    for hint in ("Zed&lt;/b&gt;!", "Zed&lt;/b&gt;?", "Distress", "/dashboard/", "Worklist"):
        assert hint not in page


def test_the_navigation_offers_each_role_only_what_it_may_open(site):
    for role in Role:
        client = signed_in(factories.member(site.study, role))
        assert client.get("/", follow=True).status_code == 200
        for address in client.get(url("study", site.study.code)).context["sections"].values():
            assert client.get(address).status_code == 200, (role, address)


def test_the_audit_trail_shows_no_more_than_the_reader_may_see(site):
    reader = factories.member(site.study, A)
    signed_in(reader).get(url("participant", site.person.pk))

    def trail(user, **query):
        response = signed_in(user).get(url("download-audit", site.study.code), query)
        return list(csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig"))))[1:]

    ((_, who, what, whom, _),) = trail(site.staff, kind="viewed", participant=NAME)
    assert (who, what, whom) == (reader.email, "Participant viewed", "'" + NAME)
    assert "moca raw: 21" in str(trail(site.staff, kind="changed"))
    personal = [row[3:] for row in trail(factories.member(site.study, M)) if row[3]]
    assert personal == [[f"#{site.person.pk}", ""]] * len(personal) != []
    assert AuditEvent.objects.filter(action="audit.exported").count() == 3


def test_pages_take_the_same_queries_however_much_they_show(site):
    client, code = signed_in(site.staff), site.study.code
    paths = [url(name, code) for name in ("study", "participants", "audit", "members", "settings")]
    paths += [f"{url('worklist', code)}?list={key}" for key in ("urgent", "overdue", "unlinked")]
    paths += [url("participant", site.person.pk), url("administration"), url("studies")]

    def queries():
        counts = {}
        for path in paths:
            with CaptureQueriesContext(connection) as captured:
                client.get(path)
            counts[path] = len(captured)
        return counts

    before = queries()
    for number in (2, 3, 4):
        person = enrolled(site.study, 20, cohort=site.cohort)
        raise_alert(participant=person, kind="distress", message="x", at=timezone.now())
        author = factories.member(site.study, D)
        notes.add_note(by=author, participant=site.person, kind="contact", on=days_ago(0), text="x")
        held(site.person, number)
    assert queries() == before


def test_saving_the_edit_form_untouched_changes_nothing(site):
    client, page = signed_in(site.staff), url("edit-participant", site.person.pk)
    shown = {field.name: field.value() for field in client.get(page).context["form"]}
    sent = {name: "" if value is None else value for name, value in shown.items()}
    assert client.post(page, sent).status_code == 302
    assert not AuditEvent.objects.filter(action="participant.changed").exists()

    enrol, newcomer = url("enrol", site.study.code), sent | {"code": "007", "housemate": NAME}
    assert "has this code" in client.post(enrol, sent).text
    client.post(enrol, newcomer | {"first_due": days_ago(-30)})
    (housemate,) = site.study.participants.get(code=NAME).housemates()
    assert (housemate.code, housemate.variables) == ("007", {"arm": NAME})
    assert housemate.visits.first().due_on == days_ago(-30)


def test_the_settings_form_replans_the_visits(site):
    client, page = signed_in(site.staff), url("edit-settings", site.study.code)
    sent = {field.name: field.value() for field in client.get(page).context["form"]}
    client.post(page, sent | {"visit_count": 9, "skill_url": ""})
    assert site.person.visits.count() == 9
    assert {*AuditEvent.objects.get(action="study.changed").detail} == {"visit_count", "skill_url"}


def test_a_form_goes_back_only_to_this_site(site):
    client, note = signed_in(site.staff), {"kind": "contact", "on": days_ago(0), "text": "Rang"}
    page = url("add-note", site.person.pk)
    assert client.post(f"{page}?next=/tokens/", note).url == "/tokens/"
    assert client.post(f"{page}?next=//example.org/", note).url == url(
        "participant", site.person.pk
    )


def test_a_battery_file_is_checked_and_then_used(site):
    client, old = signed_in(site.staff), site.study.battery_id

    def upload(data):
        file = SimpleUploadedFile("battery.toml", data)
        return client.post(url("battery", site.study.code), {"choice": "own", "file": file})

    assert upload(b"name = ").context["form"].errors
    assert upload(battery_text(substitutes=True).encode("utf-8-sig")).status_code == 302
    site.study.refresh_from_db()
    assert site.study.battery_id != old == site.person.sessions.get().battery_id


@pytest.mark.browser
def test_every_page_passes_axe_and_fits_a_tablet(site, live_server, page):
    client, worklist = confirmed(site.staff), url("worklist", site.study.code)
    cookie = client.cookies["sessionid"]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    page.set_viewport_size({"width": 768, "height": 1024})
    others = [url("studies"), url("tokens"), f"{worklist}?list=overdue", reverse("mfa_index")]
    found, seen = [], set()
    for path in [*site.paths, *others]:
        response = client.get(path)
        if response.status_code != 200 or not response.templates:
            continue
        # Many pages are one template around the same kinds of field.
        shape = frozenset(template.name for template in response.templates), "?" in path
        if shape not in seen:
            seen.add(shape)
            page.goto(live_server.url + path)
            found += axe.violations(page, ("minor", "moderate", "serious", "critical"))
            assert page.evaluate("document.documentElement.scrollWidth") <= 768, path
    assert len(seen) > 15
    assert found == []


@pytest.mark.urls("tests.support.alexa")
def test_the_code_on_the_sheet_links_an_echo(db):
    person = enrolled(factories.study(simulated=True))
    sheet = signed_in(factories.member(person.study, C)).post(url("sheet", person.pk))
    assert "interview is open now, until" in sheet.text
    echo = new_echo()
    echo.open()
    echo.say(re.search(r'"link-code">([\d ]+)<', sheet.text)[1])
    assert person.devices.count() == 1


def test_a_simulated_study_says_so(db):
    study = factories.study(simulated=True)
    page = signed_in(factories.member(study, C)).get(url("participants", study.code))
    assert "Simulated study." in page.text


def test_the_page_for_a_server_error_needs_no_request_or_database():
    assert "Something went wrong" in render_to_string("500.html")
