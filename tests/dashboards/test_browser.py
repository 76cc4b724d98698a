"""The dashboard in Chromium. The `page` fixture fails a test on any console error."""

import re
import time

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support import axe, dashboard, factories
from tests.support.dashboard import DRAWN, url
from voxtrail.jobs.services import enqueue

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(page, live_server, client, clinician):
    dashboard.sign_in(page, live_server, client, clinician)

    def visit(address):
        page.goto(live_server.url + address)
        page.wait_for_function(DRAWN)

    return visit


def composite(page):
    page.wait_for_function(DRAWN)
    traces = page.locator(".js-plotly-plot").first.evaluate("(plot) => plot.data")
    return next(trace["y"] for trace in traces if trace["mode"] == "lines+markers")


def press(page, mark):
    """Plotly lays a sheet over its marks, so click where the mark is and not the mark."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.click(*place)


def test_the_clinicians_job(page, visit, study, live_server):
    dashboard.followed(study, {}, {}, code="STEADY")
    person = dashboard.declining(study, code="FALLING")
    dashboard.recorded(dashboard.latest(person))
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    visit(url("home"))
    expect(page.locator(".cohort tbody tr").first).to_contain_text("Sudden drop")
    page.get_by_role("link", name="FALLING").click()
    expect(page.locator(".verdict h2")).to_contain_text("fell sharply")
    before = composite(page)

    page.get_by_role("link", name="Saliency").click()
    page.wait_for_function(DRAWN)
    page.get_by_label("Earlier session").select_option(index=1)
    expect(page.locator(".legend").first).to_contain_text("Visit 2")
    page.reload()
    expect(page.locator(".legend").first).to_contain_text("Visit 2")

    page.locator(".axes tr", has_text="Animals").get_by_role("link").last.click()
    page.locator(".wave").click(position={"x": 10, "y": 10})
    page.wait_for_function("() => document.querySelector('audio').currentTime > 0.3")
    page.get_by_label("Transcript").fill("dog cat cow pig horse")
    page.get_by_label("Reason").fill("Three more can be heard")
    page.get_by_role("button", name="Save and recompute").click()
    expect(page.get_by_text("The correction is saved")).to_be_visible()
    expect(page.get_by_text("Results are being computed")).to_be_visible()
    factories.run_jobs()
    expect(page.locator(".points")).to_have_text("5")

    page.get_by_role("link", name="Trajectory").click()
    after = composite(page)
    assert after[:2] == before[:2]
    assert after[2] > before[2]

    page.get_by_role("link", name="Review Sudden drop").click()
    page.get_by_label("Comment").fill("Referred to the memory clinic.")
    page.get_by_role("button", name="Close alert").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    visit(url("participant", person.pk))
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF report").click()
    assert "Closed on" in "".join(
        each.extract_text() for each in PdfReader(download.value.path()).pages
    )
    assert all(address.startswith((live_server.url, "data:")) for address in asked)


def test_points_and_cells_can_be_followed(page, visit, study):
    person = dashboard.declining(study)
    visit(url("change", person.pk))
    press(page, page.locator(".heatmap-label").first)
    expect(page.get_by_role("heading", name=re.compile("Visit 1.* to Visit 2"))).to_be_visible()
    expect(page.get_by_label("Later session").locator(":checked")).to_contain_text("Visit 2")

    visit(url("participant", person.pk))
    press(page, page.locator(".js-plotly-plot").first.locator(".scatterlayer .point").last)
    expect(page.get_by_text("The answers behind the point")).to_be_visible()
    assert url("session", dashboard.latest(person).pk) in page.url


def test_the_cohort_by_keyboard_and_when_the_login_has_lapsed(page, visit, study):
    for number in range(17):
        dashboard.followed(study, code=f"P{number:02}", identity={"family_name": f"Name{number}x"})
    visit(url("cohort", study.code))
    page.get_by_role("link", name="Next").press("Enter")
    expect(page.locator(".cohort tbody tr")).to_have_count(2)
    expect(page.get_by_role("link", name="Previous")).to_be_focused()
    assert page.url.endswith("?page=2")

    page.get_by_label("Search").fill("name12x")
    expect(page.locator(".cohort tbody tr")).to_have_count(1)
    assert "?" not in page.url

    # In a second tab, since the refusal is rightly logged as an error.
    stale = page.context.new_page()
    stale.goto(page.url)
    stale.wait_for_function(DRAWN)
    page.context.clear_cookies(name="sessionid")
    stale.get_by_label("Search").fill("name")
    expect(stale.get_by_text("could not be updated")).to_be_visible()


def test_no_page_has_a_serious_accessibility_fault(page, visit, study):
    person, newcomer = dashboard.declining(study), dashboard.followed(study)
    session = dashboard.latest(person)
    dashboard.recorded(session)
    addresses = [
        *(url(name, study.code) for name in ("cohort", "review")),
        *(url(name, person.pk) for name in ("participant", "change", "note")),
        url("saliency", person.pk) + "?map=ovbm",
        url("participant", newcomer.pk),
        url("session", session.pk),
        url("answer", session.pk, 16),
        url("alert", person.alerts.get().pk),
    ]
    page.set_viewport_size({"width": 768, "height": 1024})
    for address in addresses:
        visit(address)
        assert axe.violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 768, address


def test_results_that_arrive_do_not_cancel_a_click(page, visit, participant):
    def slowly(route):
        factories.run_jobs()
        time.sleep(2)  # the page asks about once a second
        route.continue_()

    enqueue("results.update", participant.pk)
    visit(url("participant", participant.pk))
    page.route("**/answers/", slowly)
    page.get_by_role("link", name="Answers").click()
    expect(page.get_by_text("No answers yet")).to_be_visible()
