from datetime import date
from io import BytesIO

import numpy as np
import pytest
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.urls import reverse
from django.utils import timezone
from openpyxl import Workbook

from tests.support import factories, needs
from tests.support.exchange import bring, followed, put, tone, upload, wav
from tests.support.staff import signed_in
from voxtrail.exchange.erasure import erase
from voxtrail.exchange.imports import participants, run, sessions
from voxtrail.exchange.imports.services import CHECK_AT_ONCE_BYTES, confirm_import, start_import
from voxtrail.interviews.models import Recording, Session
from voxtrail.jobs.models import Job
from voxtrail.jobs.runner import LEASE
from voxtrail.results.models import Scoring, Summary
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import AuditEvent, Label, Participant, Variable
from voxtrail.studies.roles import Role
from voxtrail.studies.services.participants import record_consent
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import decode, to_wav

ROSTER = """ID,First name,DOB,Cohort,APOE,Enrolled,Consent date,consent_transcripts,consent_audio
007,Ada,1948-03-28,North,E3/E4,2024-03-05,2024-03-01,yes,no
008,<b>,1950-01-20,north,,2024-03-06,,,
"""


def counts(add=0, change=0, same=0):
    return {"add": add, "change": change, "same": same}


def stored(files):
    return [path for path in files.rglob("*") if path.is_file()]


@pytest.fixture
def roster(study, tmp_path):
    Variable.objects.create(study=study, name="apoe", label="APOE", choices=["e3/e3", "e3/e4"])
    return put(tmp_path, "roster.csv", ROSTER)


def test_a_roster_enrols_people_as_the_form_would(study, roster):
    assert bring(study, "participants", roster) == counts(add=2)
    ada, other = study.participants.order_by("code")
    assert (ada.code, ada.identity.birth_date, ada.variables) == (
        "007",
        date(1948, 3, 28),
        {"apoe": "e3/e4"},
    )
    assert (ada.cohort.name, other.cohort, other.identity.given_name) == (
        "North",
        ada.cohort,
        "<b>",
    )
    assert (ada.allows("transcripts"), ada.allows("audio"), other.consent) == (True, False, None)

    by_hand = factories.study()
    for person in (ada, other):
        twin = factories.participant(by_hand, enrolled_on=person.enrolled_on)
        schedule = ("number", "form", "opens_on", "due_on", "closes_on")
        assert [*person.visits.values_list(*schedule)] == [*twin.visits.values_list(*schedule)]
    factories.run_jobs()
    assert Summary.objects.filter(study=study).count() == 2


def test_importing_twice_changes_nothing(study, roster):
    bring(study, "participants", roster)
    factories.run_jobs()
    trail = AuditEvent.objects.filter(participant_id__isnull=False).count()
    assert bring(study, "participants", roster) == counts(same=2)
    assert AuditEvent.objects.filter(participant_id__isnull=False).count() == trail
    assert not Job.objects.exists()


def test_a_later_roster_corrects_but_never_clears(study, roster, tmp_path):
    bring(study, "participants", roster)
    later = put(tmp_path, "later.csv", "id,first name,sex,cohort\n007,,f,South\n")
    assert bring(study, "participants", later) == counts(change=1)
    ada = study.participants.get(code="007")
    assert (ada.identity.given_name, ada.sex, ada.cohort.name) == ("Ada", "female", "South")
    assert ada.variables == {"apoe": "e3/e4"}


def test_an_old_roster_does_not_undo_a_withdrawal_of_consent(study, roster):
    bring(study, "participants", roster)
    ada = study.participants.get(code="007")
    record_consent(by=OPERATOR, participant=ada, version="1", signed_on=date(2024, 6, 1))
    assert bring(study, "participants", roster) == counts(same=2)
    assert not Participant.objects.get(pk=ada.pk).allows("transcripts")


def test_a_later_consent_replaces_the_one_on_record_only_if_it_is_whole(study, tmp_path):
    followed(study, visits=0, code="A")
    head, row = "id,consent_date,consent_transcripts,consent_sharing", "A,2025-01-01,yes,no"
    assert "all four" in bring(study, "participants", put(tmp_path, "r.csv", f"{head}\n{row}"))
    whole = put(tmp_path, "r.csv", f"{head},consent_audio,consent_training\n{row},yes,yes")
    assert bring(study, "participants", whole) == counts(change=1)
    person = study.participants.get()
    assert (person.allows("audio"), person.allows("sharing")) == (True, False)


def test_one_bad_row_stores_nothing(study, tmp_path):
    path = put(tmp_path, "r.csv", f"id,cohort\nA,New\n{'B' * 65},New\n")
    assert "row 3, column 'id'" in bring(study, "participants", path)
    assert (study.participants.count(), study.cohorts.count()) == (0, 0)


def failing_at(monkeypatch, batch, fault):
    """Two people a transaction, and a fault after the rows of this batch have been written."""
    enqueue, batches = participants.enqueue_many, iter(range(1, 100))

    def faulty(*arguments):
        if next(batches) == batch:
            raise fault
        enqueue(*arguments)

    monkeypatch.setattr(participants, "enqueue_many", faulty)
    monkeypatch.setattr("voxtrail.exchange.imports.plan.ROWS_A_STEP", 2)
    monkeypatch.setattr(run, "STEPS_AT_ONCE", 1)
    return "id,consent_transcripts\n" + "".join(f"P{n},yes\n" for n in range(7))


def enrolments(study):
    people = study.participants.order_by("code")
    return [(p.code, p.allows("transcripts"), [v.form for v in p.visits.all()]) for p in people]


def test_an_import_whose_worker_dies_goes_on_where_it_was(
    study, tmp_path, monkeypatch, time_machine
):
    rows = failing_at(monkeypatch, 3, SystemExit)
    row = start_import(
        by=OPERATOR, study=study, kind="participants", uploads=[upload("r.csv", rows)]
    )
    confirm_import(by=OPERATOR, row=row)
    with pytest.raises(SystemExit):
        factories.run_jobs()
    assert study.participants.count() == 4
    time_machine.move_to(timezone.now() + 2 * LEASE)
    factories.run_jobs()
    row.refresh_from_db()
    assert (row.status, row.counts) == ("done", counts(add=7))
    bring(undisturbed := factories.study(), "participants", put(tmp_path, "r.csv", rows))
    assert enrolments(study) == enrolments(undisturbed)


def test_an_import_that_an_erasure_cuts_short_says_so(study, files, monkeypatch, time_machine):
    coordinator = factories.member(study, Role.COORDINATOR)
    rows = failing_at(monkeypatch, 3, SystemExit)
    row = start_import(
        by=coordinator, study=study, kind="participants", uploads=[upload("r.csv", rows)]
    )
    confirm_import(by=coordinator, row=row)
    with pytest.raises(SystemExit):
        factories.run_jobs()
    erase(None, study.participants.get(code="P0"))
    time_machine.move_to(timezone.now() + 2 * LEASE)
    factories.run_jobs()
    assert (study.participants.count(), list(files.glob("imports/*"))) == (3, [])
    page = signed_in(coordinator).get(reverse("exchange:import", args=[row.pk])).text
    assert "erased before this import had finished" in page
    row.refresh_from_db()
    assert row.preview == {}


def test_a_small_workbook_that_unpacks_to_much_is_left_to_a_worker(study):
    def status(people):
        book, file = Workbook(), BytesIO()
        for row in [["id", "notes"], *([f"P{n}", f"{n} {'x' * 200}"] for n in range(people))]:
            book.active.append(row)
        book.save(file)
        assert file.tell() < CHECK_AT_ONCE_BYTES / 5
        uploads = [upload("r.xlsx", file.getvalue())]
        return start_import(by=OPERATOR, study=study, kind="participants", uploads=uploads).status

    assert (status(3), status(2000)) == ("ready", "checking")


def test_an_import_that_stops_midway_says_so(study, tmp_path, monkeypatch):
    path = put(tmp_path, "r.csv", failing_at(monkeypatch, 2, InputError("No.")))
    with pytest.raises(InputError, match=r"No\. Part of the import has been stored"):
        bring(study, "participants", path)
    assert bring(study, "participants", path) == counts(add=5, same=2)


def test_a_code_that_lost_its_zeros_is_neither_a_new_person_nor_guessed(study, roster, tmp_path):
    bring(study, "participants", roster)
    path = put(tmp_path, "r.csv", "id,date,moca\n7,2024-03-05,25\n")
    assert "only in case or leading zeros" in bring(study, "participants", path)
    assert "Is it '007'?" in bring(study, "labels", path)


def test_every_redcap_project_imports(db):
    for data in sorted(needs.dataset("redcap-redcapr").glob("*/data.csv")):
        study = factories.study()
        assert bring(study, "participants", data) == counts(add=study.participants.count())
    person = Participant.objects.get(code="100")
    assert (person.sex, person.identity.birth_date) == ("male", date(1983, 9, 23))


def test_labels_are_added_corrected_and_left_alone(study, tmp_path):
    person = followed(study, visits=0, code="A")
    same_total = put(tmp_path, "a.csv", "id,date,moca,dx\nA,2024-03-07,25,MCI\nA,2024-09-01,22,\n")
    assert bring(study, "labels", same_total) == counts(add=1, same=1)
    assert person.labels.first().education_point
    raw = put(tmp_path, "b.csv", "id,date,moca_raw\nA,2024-03-07,23\nA,2024-12-01,20\n")
    assert bring(study, "labels", raw) == counts(add=1, change=1)
    assert [label.moca_total for label in Label.objects.all()] == [24, 22, 21]
    assert bring(study, "labels", raw) == counts(same=2)


def test_an_assessor_imports_labels_and_nothing_else(study, roster, outsider, tmp_path):
    factories.participant(study, code="A")
    assessor = factories.member(study, Role.ASSESSOR)
    labels = put(tmp_path, "l.csv", "id,date,moca\nA,2024-03-07,25\n")
    assert bring(study, "labels", labels, by=assessor) == counts(add=1)
    with pytest.raises(PermissionDenied):
        bring(study, "participants", roster, by=assessor)
    with pytest.raises(Http404):
        bring(study, "labels", labels, by=outsider)


@pytest.fixture
def manifest(study, tmp_path):
    factories.participant(study, consent=None, code="A", enrolled_on=date(2024, 3, 5))
    put(tmp_path, "a/07.wav", wav())
    put(tmp_path, "a/07.txt", "93 86 79 72 65\r\n")
    put(tmp_path, "a/05_2.WAV", wav(pitch=300))
    put(tmp_path, "a/.DS_Store", b"\0")
    return put(tmp_path, "m.csv", "code,date,form,files,consent\nA,2024-03-06,b,.\\a,audio\n")


def test_a_manifest_adds_sessions_with_their_files_once(study, manifest, files):
    assert bring(study, "sessions", manifest) == counts(add=1)
    session = Session.objects.counted().get()
    assert (session.channel, session.form, session.visit.number) == ("upload", "B", 1)
    assert session.participant.local_date(session.started_at) == date(2024, 3, 6)
    assert [*Recording.objects.values_list("answer__item", "part").order_by("answer__item")] == [
        (5, 2),
        (7, None),
    ]
    assert not session.participant.allows("sharing")
    assert bring(study, "sessions", manifest) == counts(same=1)
    assert len(stored(files)) == Job.objects.filter(kind="results.analyse").count() == 2


def test_no_recording_is_kept_against_the_consent_on_record(study, manifest, files):
    person = study.participants.get()
    record_consent(
        by=OPERATOR, participant=person, version="1", signed_on=date(2024, 1, 1), transcripts=True
    )
    assert "not agreed to have recordings kept" in bring(study, "sessions", manifest)
    assert not stored(files)


def test_a_failure_halfway_leaves_no_row_and_no_file(study, manifest, files, monkeypatch):
    add = sessions.add_session
    monkeypatch.setattr(sessions, "add_session", lambda **given: add(**given) and 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bring(study, "sessions", manifest)
    assert (Session.objects.count(), stored(files), study.participants.get().consent) == (
        0,
        [],
        None,
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a/08.wav", wav()[:5000], "08.wav is cut short"),
        ("a/intro.wav", wav(), "not named by its item"),
        ("a/19.wav", wav(), "no item 19"),
        ("a/07_4.txt", "x", "Item 7 has no part 4"),
        ("a/07.flac", wav(), "more than one recording"),
    ],
    ids=["truncated", "unnamed", "item", "part", "twice"],
)
def test_a_bad_file_stops_the_import(study, manifest, tmp_path, name, content, cause):
    put(tmp_path, name, content)
    assert cause in bring(study, "sessions", manifest)


def test_old_sessions_join_the_history_by_date_and_send_no_mail(study, tmp_path, mailoutbox):
    person = followed(study, visits=1, code="A")
    lines = [
        f"A,{day},A,{item},{text}"
        for day, text in (("2023-09-01", "93 86 79 72 65"), ("2023-12-01", "I don't know"))
        for item in range(1, 19)
    ]
    path = put(tmp_path, "m.csv", "\n".join(["code,date,form,item,transcript", *lines]))
    assert bring(study, "sessions", path) == counts(add=2)
    factories.run_jobs()
    scorings = Scoring.objects.filter(current=True).order_by("session__started_at")
    assert [each.measures["item_07"] for each in scorings] == [5, 0, 5]
    assert scorings[0].measures["recall_delay_minutes"] is None
    assert (person.summary.sessions, mailoutbox) == (3, [])

    put(tmp_path, "m.csv", path.read_text().replace("93", "94"))
    assert "different session on 2023-09-01" in bring(study, "sessions", path)


CHAT = """@UTF8
@Begin
@Languages:\teng
@Participants:\tINV Investigator, PAR Participant
@Date:\t06-MAR-2024
@G:\tAnimal fluency
*INV:\tname animals such as zebra . \x150_1000\x15
*PAR:\tdog cat . \x151000_2000\x15
*INV:\tmore ? \x152000_3000\x15
*PAR:\thorse . \x153000_3500\x15
@End
"""


def test_chat_keeps_only_the_participants_words_and_sound(study, tmp_path):
    factories.participant(study, code="P-1")
    voice = tone(1)
    put(tmp_path, "P-1_first.wav", to_wav(np.concatenate([0 * voice, voice, 0 * voice, voice])))
    path = put(tmp_path, "P-1_first.cha", CHAT)
    assert bring(study, "chat", path) == counts(add=1)
    assert [*Session.objects.get().turns.values_list("item", "text")] == [(16, "dog cat horse")]
    with Recording.objects.get().file.open() as file:
        assert np.allclose(decode(file.read()), np.concatenate([voice, tone(0.5)]), atol=1e-4)
    assert bring(study, "chat", path) == counts(same=1)


def test_chat_that_names_no_item_or_date_is_not_guessed_at(study, tmp_path):
    factories.participant(study, code="A")
    path = put(
        tmp_path,
        "A.cha",
        CHAT.replace("@G:\tAnimal fluency\n", "").replace("@Date:\t06-MAR-2024\n", ""),
    )
    assert "no @Date" in bring(study, "chat", path)
    assert "give the item" in bring(study, "chat", path, date="2024-03-06")
    assert bring(study, "chat", path, date="2024-03-06", item=16) == counts(add=1)
