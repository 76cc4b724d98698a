"""Steps from docs/administrator.md."""

from tests.site.study.staff import Staff
from tests.site.study.world import link_in


class Administrator(Staff):
    def claim_the_installation(self, printed):
        self.page.goto(link_in(next(line for line in printed if "/setup/" in line)))
        self.see("Welcome to Voxtrail")
        self.fill({"Your email": self.email})
        self.make_account()
        self.see("Start with a study")

    def create_study(self, name, code, *, visits):
        self.follow("New study")
        self.fill({"Name": name, "Short code": code, "Number of visits": visits})
        self.fill({"How to reach the study team": "555 0100"})
        self.page.get_by_role("checkbox", name="Coordinator").uncheck()
        self.see("Everything can be changed later")
        self.press("Create the study")
        self.see("Getting ready")

    def use_battery(self, text):
        file = self.world.folder / "ours.toml"
        file.write_text(text)
        self.follow("Settings", "Change the battery")
        self.tick("The study's own battery file")
        self.page.set_input_files("input[type=file]", file)
        self.see("Battery file")
        self.press("Save")
        self.see("The battery has been changed")

    def invite(self, colleague):
        self.follow("Staff", "Invite a colleague")
        self.fill({"Email": colleague.email})
        self.page.get_by_role("checkbox", name=colleague.role).check()
        self.press("Invite")
        self.see(f"has been mailed to {colleague.email}")

    def name_responder(self, colleague):
        self.follow("Overview")
        self.see("Name who responds")
        self.follow("Edit settings")
        self.fill({"Responder's email": colleague.email})
        self.press("Save")
        self.see("The settings have been saved")
