"""What every member of staff does, each in a browser of their own."""

import os
from itertools import count
from pathlib import Path

from playwright.sync_api import expect

from tests.site.study.world import link_in
from tests.support.factories import PASSWORD
from tests.support.staff import authenticator_code

PATIENCE = 180_000
_pictures = count(1)


def photograph(page, name):
    if folder := os.environ.get("VOXTRAIL_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{next(_pictures):03}-{name}.png"), full_page=True)


class Staff:
    def __init__(self, world, browser):
        self.world, self.role = world, type(self).__name__
        self.email = f"{self.role.lower()}@example.org"
        self.page = browser.new_page(viewport={"width": 1280, "height": 720})
        self.page.set_default_timeout(PATIENCE)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def follow(self, *names):
        for name in names:
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def fill(self, fields):
        for label, value in fields.items():
            self.page.get_by_label(label).first.fill(str(value))

    def tick(self, *labels):
        for label in labels:
            self.page.get_by_label(label).first.check()

    def see(self, text):
        expect(self.page.locator("main")).to_contain_text(text, timeout=PATIENCE)
        photograph(self.page, self.role)

    def row(self, text):
        return self.page.get_by_role("row").filter(has_text=text).first

    def accept_invitation(self):
        self.page.goto(link_in(self.world.post.read(self.email, "You are invited")))
        self.see("Join")
        self.make_account()

    def make_account(self):
        self.fill({"Your name": f"The {self.role.lower()}", "Password": PASSWORD})
        self.fill({"Password again": PASSWORD})
        self.press("Create my account")
        self.see("Set up two-factor sign-in")
        self.key = self.page.inner_text("#authenticator-key")
        self.fill({"Authenticator code": authenticator_code(self.key)})
        self.press("Turn it on")
        self.see("Recovery codes")
        self.follow("Continue")

    def sign_in(self, at=None):
        """On a later day."""
        self.page.goto(at or self.world.url)
        self.fill({"Email": self.email, "Password": PASSWORD})
        self.press("Sign in")
        self.fill({"Code": authenticator_code(self.key)})
        self.press("Sign in")
        self.page.wait_for_url(lambda address: "/accounts/" not in address)
