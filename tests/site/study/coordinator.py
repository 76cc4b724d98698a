"""Steps from docs/coordinator.md, docs/imports.md and docs/recording.md."""

import re

from tests.site.study.staff import Staff
from tests.site.study.world import ZONE


class Coordinator(Staff):
    def open(self, person):
        self.follow("Participants", person.code)

    def enrol(self, person):
        self.follow("Participants")
        self.see("Nobody is enrolled yet")
        self.follow("Enrol a participant")
        self.fill({"Code": person.code, "Given name": person.name, "Date of birth": person.born})
        self.fill({"Email": person.email, "Years of education": 12})
        self.page.get_by_label("Time zone").select_option(ZONE.key)
        self.see("Interviews")
        self.press("Enrol")
        self.see("no interview can be held")
        self.follow("Record consent")
        self.tick("Transcripts", "Audio", "Model training", "Sharing")
        self.see("What they agree to")
        self.press("Record consent")
        self.see("Taking part")

    def import_roster(self, people):
        header = "ID,First name,DOB,Education,Email,Time zone,"
        header += "Consent transcripts,Consent audio,Consent training,Consent sharing"
        rows = [
            f"{p.code},{p.name},{p.born},16,{p.email},{ZONE.key},yes,yes,yes,{p.shares}"
            for p in people
        ]
        self._import("Participants", header, rows)

    def import_labels(self, totals):
        rows = [f"{person.code},{self.world.today},{total}" for person, total in totals]
        self._import("MoCA totals", "ID,Date,MoCA", rows)

    def _import(self, kind, header, rows):
        file = self.world.folder / "table.csv"
        file.write_text("\n".join([header, *rows]))
        self.follow("Import")
        self.tick(kind)
        self.page.set_input_files("input[type=file]", file)
        self.see("What do the files hold?")
        self.press("Upload and preview")
        self.see(f"{len(rows)} to add")
        self.press("Import")
        self.see(f"{len(rows)} added")

    def print_link_code(self, person):
        self.open(person)
        self.follow("Link code and sheet")
        self.press("Make the sheet")
        self.see(f"Welcome, {person.name}")
        return self.page.inner_text(".link-code")

    def mail_link(self, person, channel):
        self.open(person)
        self.follow("Print or mail a link")
        self.tick(channel, f"Mail it to {person.email}")
        self.see("Make a personal link")
        self.press("Make the link")
        self.see("The link has been mailed")

    def examine(self, person):
        """Reads them the script, and uploads a file for each answer."""
        self.open(person)
        self.follow("Examiner's script")
        self.see("Read out the words in bold")
        form = self.page.inner_text("h1").split()[-1]
        names = self.page.locator("article code").all_inner_texts()
        sounds = person.answer_aloud(self.page.locator("article li strong").all_inner_texts())
        files = [
            {"name": f"{name}.wav", "mimeType": "audio/wav", "buffer": sound}
            for name, sound in zip(names, sounds, strict=True)
        ]
        self.follow(person.code, "Upload a session")
        self.fill({"Date of the session": self.world.today})
        self.page.get_by_label("Form", exact=True).select_option(form)
        self.page.get_by_label("Recordings").set_input_files(files)
        self.see("Files named by item")
        self.press("Upload")
        self.see("The session has been added")

    def enter_moca(self, person, total):
        self.open(person)
        self.follow("Enter a label")
        self.fill({"MoCA total": total})
        self.see("Before the education point")
        self.press("Save")
        self.see("The label has been saved")

    def worklist(self, title):
        """The codes on one of its lists."""
        self.follow("Worklist")
        self.page.get_by_role("link", name=re.compile(rf"^\d+ {title}$")).click()
        self.page.get_by_role("heading", name=title, exact=True).wait_for()
        self.see(title)
        return self.page.locator("tbody th a").all_inner_texts()

    def record_exit(self, person, reason):
        self.open(person)
        self.follow("Record an exit")
        self.tick(reason)
        self.press("Record the exit")
        self.see("The exit has been recorded")

    def erase(self, person):
        self.open(person)
        self.follow("Erase")
        self.fill({"To confirm": person.code})
        self.see("To confirm")
        self.press("Erase for good")
        self.see("The participant is erased")

    def participants(self):
        self.follow("Participants")
        self.see("in all")
        return self.page.locator("tbody th a").all_inner_texts()
