"""A study from an empty installation to a restored backup, as its users live it.

Everything goes through `voxtrail serve` and its workers: by page, by mail, by signed request or by
command. With VOXTRAIL_TEST_SCREENSHOTS set to a folder, it keeps a picture of each page.
"""

import re
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from tests.site.study.administrator import Administrator
from tests.site.study.clinician import Clinician
from tests.site.study.coordinator import Coordinator
from tests.site.study.participant import ITEMS, SEVENS, Participant
from tests.site.study.researcher import Researcher
from tests.site.study.world import a_world
from tests.support.browser import chromium
from tests.support.recording import short_battery

pytestmark = [pytest.mark.browser, pytest.mark.models]

NAMES = "Ada Ben Cora Dev Edith Frank Gwen Hal Ivy Jun"
QUARTER = 91


@pytest.fixture
def world(tmp_path, time_machine):
    with a_world(tmp_path, time_machine) as made:
        yield made


@pytest.fixture
def browser():
    with chromium() as started:
        yield started


def test_a_study_from_set_up_to_restore(world, browser):
    roles = Administrator, Coordinator, Clinician, Researcher
    administrator, coordinator, clinician, researcher = (role(world, browser) for role in roles)
    people = [Participant(world, f"{n:03}", name) for n, name in enumerate(NAMES.split(), start=1)]
    ada, ben, *_, gwen, hal, ivy, jun = people
    on_alexa = people[:7]
    gwen.shares = "no"
    ivy.remembers = jun.remembers = 3

    with world.serving() as printed:
        # The study is set up, with a battery of four items so that its audio takes little time.
        administrator.claim_the_installation(printed)
        administrator.create_study("Memory at home", "memory", visits=3)
        administrator.use_battery(short_battery(*ITEMS))
        for colleague in (coordinator, clinician, researcher):
            administrator.invite(colleague)
            colleague.accept_invitation()
        administrator.name_responder(clinician)

        # Ten people join.
        coordinator.enrol(ada)
        coordinator.import_roster(people[1:])
        assert len(coordinator.worklist("Unlinked")) == 10
        coordinator.mail_link(hal, "In the browser")
        coordinator.mail_link(ivy, "Alexa with a recorder")
        ivy.link_echo(coordinator.print_link_code(ivy))

        # The first visit, over all four channels at once.
        with ThreadPoolExecutor() as at_home:
            recorded = at_home.submit(ivy.talk_to_alexa_with_a_recorder)
            in_a_browser = at_home.submit(hal.talk_to_the_page)
            coordinator.examine(jun)
            for person in on_alexa:
                person.link_echo(coordinator.print_link_code(person))
                assert "I don't give results" in person.talk_to_alexa()
            assert "There's nothing to do today" in ada.talk_to_alexa()
        recorded.result(), in_a_browser.result()
        assert coordinator.worklist("Due") == []
        assert len(coordinator.worklist("No label")) == 10
        coordinator.enter_moca(ada, 27)
        coordinator.import_labels(
            zip(people[1:], [28, 24, 27, 23, 29, 25, 28, 22, 26], strict=True)
        )
        assert coordinator.worklist("No label") == []
        assert "5 of 5" in clinician.answer(ben, 7)
        # The smallest Whisper mishears, and most on a busy machine. Other tests check the scores.
        for person in (jun, hal, ivy):
            shown = clinician.answer(person, 7)
            assert re.search(r"(?s)\d of 5.*Transcript: .*(93|86|79|72|65)", shown), shown

        # A quarter later everyone is reminded. Those with an Echo come, Ivy without her recorder.
        world.let_pass(days=QUARTER)
        assert "Alexa, open vox trail" in world.post.read(
            ada.email, "is due", "until Monday 19 May"
        )
        assert "/go/" in world.post.read(hal.email, "is due", "until Monday 19 May")
        for person in (*on_alexa, ivy):
            person.talk_to_alexa()
        world.let_pass(days=3)
        coordinator.sign_in()
        assert coordinator.worklist("Overdue") == [hal.code, jun.code]
        coordinator.record_exit(jun, "Withdrew")

        # At the third visit Ada has lost the words and the sevens, and Alexa mishears Ben.
        world.let_pass(days=QUARTER - 3)
        ada.remembers, ada.sevens, ben.sevens = 0, "94, 90, 81.", "93, 86, 79, 72, 55."
        for person in on_alexa:
            person.talk_to_alexa()
        clinician.follow_urgent_mail(ada)
        assert "Sudden drop" in clinician.read_trajectory()
        clinician.look_at("Saliency")
        clinician.look_at("Change")
        assert clinician.download_report().startswith(b"%PDF")
        assert clinician.cohort()[0] == ada.code
        clinician.sign_off(ada, "Seen in clinic, and referred.")
        assert "4 of 5" in clinician.answer(ben, 7)
        clinician.correct(7, SEVENS, expecting="5 of 5")
        coordinator.sign_in()
        assert coordinator.worklist("Urgent") == []
        assert coordinator.worklist("Finished") == [person.code for person in on_alexa]
        coordinator.enter_moca(ada, 19)

        # Ten people are too few for a model, and the researcher takes the data away.
        researcher.sign_in()
        assert "Not passed" in researcher.train()
        assert researcher.page.get_by_role("button", name="Activate").count() == 0
        dataset = researcher.export()

        notebook = researcher.run_the_guide_s_notebook()
        sessions = notebook["sessions"]
        assert notebook["composite"].shape == (9, 3)  # Gwen did not agree to sharing
        channels = {"alexa": 19, "alexa-recorded": 1, "browser": 1, "upload": 1}
        assert sessions.channel.value_counts().to_dict() == channels
        assert set(sessions.day) == {0, QUARTER, 2 * QUARTER}
        by_echo = sessions.query("channel == 'alexa'")
        assert set(by_echo.item_01) == {4}  # the date, on each of the three days
        assert by_echo.query("item_07 < 5")[["item_14", "moca_total"]].values.tolist() == [[0, 20]]
        features = pd.read_csv(dataset / "features.csv")
        assert features.participant_id.nunique() == 3
        assert not any(re.search(r"\bAda\b", file.read_text()) for file in dataset.iterdir())
        columns = "--id participant_id --time years --score moca_total --features item_*"
        assert "Balanced" in world.run("evaluate", "dataset/sessions.csv", *columns.split())

        # A backup is made while the study runs. Then Jun asks to be erased.
        administrator.sign_in()
        administrator.see("Adherence by visit")
        assert "Made" in world.run("backup", "backups")
        coordinator.erase(jun)
        assert "Made" in world.run("backup", "backups")
        first, _ = (
            line.split()[0] for line in world.run("backup", "backups", "--list").splitlines()
        )

    # The server is lost. Even the first backup does not bring Jun back.
    restored = world.run("restore", "backups", "--backup", first, home="new-home")
    assert "Participants erased again: 1" in restored
    world.let_pass(days=1)
    with world.serving(home="new-home"):
        coordinator.sign_in()
        assert coordinator.participants() == [person.code for person in people[:-1]]
        assert "You have no more visits" in ada.talk_to_alexa()
        clinician.sign_in()
        assert clinician.hear(hal, 7) > 1000
        world.run("export", "--study", "memory", "--out", "again", home="new-home")
    again = pd.read_csv(world.folder / "again" / "sessions.csv")
    kept = sessions.query("channel != 'upload'").reset_index(drop=True)
    pd.testing.assert_frame_equal(again, kept, check_dtype=False)
