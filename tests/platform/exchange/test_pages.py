import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.urls import reverse

from tests.support import factories
from tests.support.exchange import followed, stored_export, upload, wav
from tests.support.staff import signed_in
from voxtrail.exchange.models import Export, Import, Retention
from voxtrail.interviews.models import Recording
from voxtrail.studies.roles import Role

ROSTER = "Kennung;Name;DOB;Sex\n007;Ada <b>;03/04/1950;2\n"


def url(name, *args):
    return reverse(f"exchange:{name}", args=args)


@pytest.fixture
def coordinator(study):
    return signed_in(factories.member(study, Role.COORDINATOR))


def send(client, study, kind, *files):
    return client.post(url("imports", study.code), {"kind": kind, "uploads": files}, follow=True)


def answer(client, page, **changes):
    form = page.context["form"]
    data = {field.name: field.value() or "" for field in form} | changes
    return client.post(url("import", page.context["import"].pk), data, follow=True)


def zipped(files):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return upload("all.zip", data.getvalue())


def test_a_roster_is_mapped_asked_about_previewed_and_imported(study, coordinator, files):
    page = send(coordinator, study, "participants", upload("roster.csv", ROSTER))
    assert "No column holds the participant code" in page.text
    page = answer(coordinator, page, column_code="Kennung")
    assert "which comes first in “03/04/1950”?" in page.text
    confirm = url("confirm-import", page.context["import"].pk)
    assert "must be settled first" in coordinator.post(confirm, follow=True).text
    page = answer(coordinator, page, question_0="day", question_1="female")
    assert "<td>1950-04-03</td>" in page.text
    assert "<td>&lt;b&gt;</td>" in page.text
    assert not study.participants.exists()

    coordinator.post(confirm)
    coordinator.post(confirm)
    factories.run_jobs()
    assert (study.participants.get().code, study.participants.get().sex) == ("007", "female")
    row = Import.objects.get()
    assert (row.status, row.preview, row.options) == ("done", {}, {})
    assert not list(files.glob("imports/*"))


def test_what_is_imported_is_what_was_previewed(study, coordinator):
    page = send(coordinator, study, "participants", upload("r.csv", "id,sex\nA,f\n"))
    factories.participant(study, code="A", sex="male")
    coordinator.post(url("confirm-import", page.context["import"].pk))
    factories.run_jobs()
    assert study.participants.get().sex == "male"
    assert "has changed since the preview" in coordinator.get(page.request["PATH_INFO"]).text


def test_a_zip_brings_folders_of_recordings(study, coordinator):
    factories.participant(study, code="A")
    archive = zipped({"old/m.csv": "code,date,files\nA,2024-03-06,a\n", "old/a/07.wav": wav(20)})
    page = send(coordinator, study, "sessions", archive)
    assert "Checking…" in page.text
    factories.run_jobs()
    coordinator.post(url("confirm-import", page.context["import"].pk))
    factories.run_jobs()
    assert Recording.objects.get().seconds == 20


def test_an_uploaded_manifest_cannot_name_the_servers_files(study, coordinator, tmp_path):
    factories.participant(study, code="A")
    (tmp_path / "07.txt").write_text("private")
    manifest = (
        f"code,date,files\nA,2024-03-06,{tmp_path}/07.txt\nA,2024-03-07,{'../' * 20}{tmp_path}\n"
    )
    page = send(coordinator, study, "sessions", upload("m.csv", manifest))
    assert page.text.count("There is no file") == 2


def test_a_damaged_zip_is_refused_before_it_is_stored(study, coordinator, files):
    assert "damaged" in send(coordinator, study, "labels", upload("a.zip", b"PK")).text
    assert not list(files.glob("imports/*"))


def test_a_small_zip_that_unpacks_to_much_is_left_to_a_worker(study, coordinator):
    page = send(coordinator, study, "participants", zipped({"a.csv": "code\nA" + "\n" * 600_000}))
    assert page.context["import"].file.size < 10_000
    assert page.context["import"].status == "checking"
    factories.run_jobs()
    assert study.imports.get().status == "ready"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF", "None of the files"),
        ("a.csv", bytes(range(256)), "not a CSV"),
    ],
)
def test_a_wrong_file_gets_a_reason_and_can_be_cancelled(
    study, coordinator, files, name, content, cause
):
    page = send(coordinator, study, "labels", upload(name, content))
    assert cause in page.text
    coordinator.post(url("cancel-import", page.context["import"].pk))
    factories.run_jobs()
    assert not list(files.glob("imports/*"))


def test_an_assessor_cannot_open_a_roster_import(study, coordinator, outsider):
    pk = send(coordinator, study, "participants", upload("r.csv", ROSTER)).context["import"].pk
    assert (
        signed_in(factories.member(study, Role.ASSESSOR)).get(url("import", pk)).status_code == 403
    )
    assert signed_in(outsider).get(url("import", pk)).status_code == 404


def test_a_researcher_freezes_exports_and_downloads(study, outsider):
    followed(study, visits=1)
    client = signed_in(factories.member(study, Role.RESEARCHER))
    client.post(url("freeze", study.code), {"name": "<b>One</b>"})
    factories.run_jobs()
    assert "&lt;b&gt;One" in client.get(url("exports", study.code)).text
    asked = {"format": "csv", "freeze": study.freezes.get().pk, "extras": ["key"]}
    assert "Making the export" in client.post(url("exports", study.code), asked, follow=True).text
    factories.run_jobs()
    export = Export.objects.get()
    names = ZipFile(io.BytesIO(client.get(url("download", export.pk)).getvalue())).namelist()
    assert "sessions.csv" in names
    assert "identifiable/key.csv" not in names
    assert client.get(url("download", stored_export(study, extras=["key"]).pk)).status_code == 403
    assert signed_in(outsider).get(url("download", export.pk)).status_code == 404


def test_erasing_takes_the_code_typed_out(study, participant, coordinator):
    coordinator.post(url("erase", participant.pk), {"code": "yes"})
    assert study.participants.exists()
    coordinator.post(url("erase", participant.pk), {"code": participant.code})
    assert not study.participants.exists()


def test_a_manager_sets_retention(study, coordinator):
    settings = {"audio_days": 365, "export_days": 7}
    assert coordinator.post(url("retention", study.code), settings).status_code == 403
    signed_in(factories.member(study, Role.MANAGER)).post(url("retention", study.code), settings)
    assert [*Retention.objects.values_list("audio_days", "export_days", "erasure_allowed")] == [
        (365, 7, False)
    ]
