"""Steps from docs/researcher.md and docs/exports.md."""

import re
from contextlib import chdir
from zipfile import ZipFile

from tests.site.study.staff import Staff
from tests.support.installation import ROOT


class Researcher(Staff):
    def train(self):
        """Gives the model's page, once it is trained."""
        self.follow("Models")
        self.see("Train a model")
        self.press("Train")
        self.see("Model card")
        return self.page.inner_text("main")

    def export(self):
        """Gives the folder that the download unpacks to."""
        self.follow("Export")
        self.see("De-identified by default")
        self.press("Make the export")
        self.see("Download")
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name="Download").click()
        folder = self.world.folder / "dataset"
        ZipFile(download.value.path()).extractall(folder)
        return folder

    def run_the_guide_s_notebook(self):
        """Gives its variables."""
        (cell,) = re.findall(r"```python\n(.+?)```", (ROOT / "docs/exports.md").read_text(), re.S)
        with chdir(self.world.folder):
            exec(cell, variables := {})
        return variables
