"""Steps from docs/clinician.md."""

from playwright.sync_api import expect

from tests.site.study.staff import PATIENCE, Staff
from tests.site.study.world import link_in
from tests.support.dashboard import DRAWN


class Clinician(Staff):
    def cohort(self):
        """The codes, most pressing first."""
        self.follow("Dashboard")
        self._see_charts("compared with their own baseline")
        return [text.split()[0] for text in self.page.locator("tbody th a").all_inner_texts()]

    def open(self, person):
        self.follow("Participants", person.code, "See results")

    def answer(self, person, item):
        """An answer of their latest session."""
        self.open(person)
        self.follow("Answers")
        self._wait_for_results()
        self.see("Conditions")
        return self.page.inner_text(f"#item-{item}")

    def hear(self, person, item):
        """The size of the recording that the page plays."""
        self.answer(person, item)
        self.page.locator(f"#item-{item}").get_by_role("link").first.click()
        self.see("eGeMAPS")
        sound = self.page.locator("audio").evaluate("player => player.currentSrc || player.src")
        return len(self.page.request.get(sound).body())

    def follow_urgent_mail(self, person):
        mail = self.world.post.read(self.email, "alert")
        assert person.name not in mail
        self.sign_in(at=link_in(mail))
        self.see(person.code)
        self.follow("Open the alert")
        self.see("What else may explain it")

    def read_trajectory(self):
        self.follow("Trajectory")
        self._wait_for_results()
        self._see_charts("Composite")
        return self.page.inner_text(".verdict")

    def look_at(self, tab):
        self.follow(tab)
        self._see_charts(tab)

    def correct(self, item, transcript, *, expecting):
        self.follow("Answers")
        self.page.locator(f"#item-{item}").get_by_role("link").first.click()
        self.fill({"Transcript": transcript, "Reason": "Their partner heard it"})
        self.see("Correct this answer")
        self.press("Save and recompute")
        self.see(expecting)

    def sign_off(self, person, comment):
        self.follow("Review")
        self.see("To review")
        self.row(person.code).get_by_role("link", name="Review").click()
        self.fill({"Comment": comment})
        self.press("Close alert")
        self.see("Closed: ")

    def download_report(self):
        with self.page.expect_download() as download:
            self.follow("PDF report")
        return download.value.path().read_bytes()

    def _wait_for_results(self):
        """The page reloads itself once the workers are done."""
        self.page.wait_for_load_state()
        expect(self.page.locator("[data-progress]")).to_have_count(0, timeout=PATIENCE)

    def _see_charts(self, text):
        self.page.wait_for_load_state()
        self.page.wait_for_function(DRAWN)
        self.see(text)
