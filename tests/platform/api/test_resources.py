"""Each job that the API is for, from end to end."""

import io
from zipfile import ZipFile

from tests.support import dashboard, factories
from tests.support.api import Api
from tests.support.exchange import upload
from tests.support.factories import EVERYTHING, run_jobs
from tests.support.staff import days_ago, enrolled
from voxtrail.studies.models import Participant
from voxtrail.studies.roles import Role
from voxtrail_analytics.battery.definition import battery_text


def test_a_manager_sets_the_study_up(study, api, participant):
    assert api.patch("study", visit_count=9)["visit_count"] == 9
    assert len(api.rows("visits")) == 9
    assert api.patch("study", 400, window_days=60)["fields"].keys() == {"window_days"}
    source = battery_text(substitutes=True)
    assert api.patch("battery", source=source)["source"] == source
    assert api.patch("retention", audio_days=10)["audio_days"] == 10

    cohort = api.post("cohorts", 201, name="Nort")["id"]
    assert "already a cohort" in api.post("cohorts", 400, name="Nort")["detail"]
    assert api.patch(f"cohorts/{cohort}", name="North")["name"] == "North"
    api.delete(f"cohorts/{cohort}")
    variable = api.post("variables", 201, name="bmi", label="BM", kind="number")["id"]
    assert api.patch(f"variables/{variable}", label="BMI")["label"] == "BMI"
    api.delete(f"variables/{variable}")
    assert api.rows("cohorts") == api.rows("variables") == []


def test_a_manager_looks_after_the_staff(study, api, mailoutbox):
    assert api.post("invitations", 201, email="A@example.org", roles=["assessor"])["link"] is None
    assert mailoutbox[0].to == ["A@example.org"]
    api.delete(f"invitations/{api.rows('invitations')[0]['id']}")

    colleague = Api(study, Role.CLINICIAN)
    api.post(f"members/{colleague.user.pk}/roles", 204, roles=["assessor"])
    assert api.get(f"members/{colleague.user.pk}")["roles"] == ["assessor"]
    assert "needs a manager" in api.post(f"members/{api.user.pk}/roles", 400, roles=[])["detail"]
    api.delete(f"tokens/{colleague.user.tokens.get().pk}")
    colleague.get("study", 401)


def test_a_coordinator_follows_someone_from_enrolment_to_erasure(study):
    setup, api, today = Api(study), Api(study, Role.COORDINATOR), str(days_ago(0))
    for name in ("bmi", "height"):
        setup.post("variables", 201, name=name, label=name, kind="number")
    details = {"enrolled_on": today, "timezone": "UTC", "variables": {"bmi": 22}}
    pk = api.post("participants", 201, code="007", identity={"given_name": "Ada"}, **details)["id"]
    assert "has this code" in api.post("participants", 400, code="007", **details)["detail"]
    person, of = f"participants/{pk}", {"participant": pk}
    assert api.patch(person, variables={"height": 170})["variables"] == {"bmi": 22, "height": 170}
    assert api.patch(person, variables={"bmi": None})["variables"] == {"height": 170}
    assert api.patch(f"identities/{pk}", phone="555")["given_name"] == "Ada"
    assert api.post(f"{person}/housemate", housemate=enrolled(study).pk)["household"]

    assert [row["participant"] for row in api.rows("worklists/consent")] == [pk]
    form = of | {"version": "1", "signed_on": today}
    assert "audio" in api.post("consents", 400, **form, transcripts=True)["fields"]
    api.post("consents", 201, **form, **EVERYTHING)
    assert len(api.post(f"{person}/link-code", 201)["code"]) == 9
    api.post(f"{person}/unlink", 204)
    counts = {each["key"]: each["count"] for each in api.get("worklists")["lists"]}
    assert (counts["consent"], counts["due"]) == (0, 2)

    visit = f"visits/{api.rows('visits', **of, number=1)[0]['id']}"
    assert (
        api.post(f"{visit}/reschedule", due_on=days_ago(-3), reason="Away")["moved_from"] == today
    )
    assert "/go/" in api.post(f"{visit}/link", 201, channel="browser")["url"]
    api.post(f"{person}/revoke-links", 204)

    label = api.post("labels", 201, **of, assessed_on=today, moca_raw=24, education_point=True)
    assert api.post(f"labels/{label['id']}/correct", moca_raw=21, reason="Typo")["moca_total"] == 22
    api.post(f"labels/{label['id']}/remove", 204, reason="Wrong person")
    note = api.post("notes", 201, **of, kind="contact", on=today, text="Rang")
    assert note["author"] == api.user.email
    api.delete(f"notes/{note['id']}")

    assert not api.post(f"{person}/exit", reason="withdrew", on=today)["takes_part"]
    assert [row["id"] for row in api.rows("participants", enrolled="false")] == [pk]
    assert api.post(f"{person}/reinstate")["takes_part"]
    api.post(f"{person}/erase", 400, code="7")
    api.post(f"{person}/erase", 204, code="007")
    assert not Participant.objects.filter(pk=pk).exists()


def test_what_has_happened_cannot_be_dated_in_the_future(api, participant):
    soon, of = days_ago(-2), {"participant": participant.pk}
    refusals = [
        api.post("participants", 400, code="1", enrolled_on=soon),
        api.patch(f"identities/{participant.pk}", 400, birth_date=soon),
        api.post("consents", 400, **of, version="1", signed_on=soon, **EVERYTHING),
        api.post("labels", 400, **of, assessed_on=soon, moca_raw=20),
        api.post("notes", 400, **of, kind="contact", on=soon, text="Rang"),
        api.post(f"participants/{participant.pk}/exit", 400, reason="died", on=soon),
    ]
    assert all("in the future" in refusal["detail"] for refusal in refusals)
    api.patch(f"participants/{participant.pk}", 400, education_years="nan")


def test_a_clinician_reads_results_corrects_an_answer_and_signs_an_alert_off(study):
    person, api = dashboard.declining(study), Api(study, Role.CLINICIAN)
    first, _, last = api.rows("results", participant=person.pk)
    assert last["composite"] < first["composite"]
    assert api.get(f"summaries/{person.pk}")["sessions"] == 3

    alert = f"alerts/{api.rows('alerts', status='open')[0]['id']}"
    assert api.post(f"{alert}/acknowledge")["status"] == "acknowledged"
    assert api.post(f"{alert}/comment", text="Rang")["comments"][0]["text"] == "Rang"
    assert api.post(f"{alert}/close")["closed_by"] == api.user.email

    answer = {"session": last["session"], "item": 16}
    assert api.rows("answers", **answer)[0]["score"]["value"] == 2
    api.post("corrections", 201, **answer, transcript="dog cat cow", reason="Misheard")
    run_jobs()
    assert api.rows("answers", **answer)[0]["score"]["value"] == 3
    for query, value in (({}, 3), ({"current": "false"}, 2)):
        (result,) = api.rows("results", session=last["session"], **query)
        assert result["measures"]["item_16"] == value


def test_a_session_is_voided_restored_reassigned_and_redone(study, api):
    person, other = dashboard.followed(study, {}), dashboard.followed(study)
    session = f"sessions/{dashboard.latest(person).pk}"
    assert api.post(f"{session}/void", reason="Television")["void_reason"] == "Television"
    assert api.rows("sessions", standing="true") == []
    api.post(f"{session}/restore", reason="Mistake")
    moved = api.post(f"{session}/reassign", to=other.pk, reason="Her sister")
    assert moved["participant"] == other.pk
    redone = api.post(f"visits/{moved['visit']}/redo", due_on="2024-03-12", reason="Noise")
    assert redone["form"] == "R"
    assert api.get("adherence")["all"][0]["held"] == 0


def test_an_import_asks_about_its_dates_and_waits_to_be_confirmed(api):
    roster = upload("roster.csv", "ID,DOB\n007,03/04/1950\n")
    made = api.send("imports", kind="participants", files=[roster])
    path, (question,) = f"imports/{made['id']}", made["preview"]["questions"]
    api.post(f"{path}/confirm", 400)
    assert api.post(f"{path}/revise", day_first={question["field"]: True})["status"] == "ready"
    assert api.rows("participants") == []
    api.post(f"{path}/confirm")
    run_jobs()
    assert api.get(path)["status"] == "done"
    assert api.rows("identities")[0]["birth_date"] == "1950-04-03"


def test_a_researcher_exports_a_freeze_but_nothing_identifiable(study, api):
    dashboard.followed(study, {})
    researcher = Api(study, Role.RESEARCHER)
    freeze = researcher.post("freezes", 201, name="Interim")["id"]
    run_jobs()
    path = f"exports/{researcher.post('exports', 201, format='csv', freeze=freeze)['id']}"
    assert "still being made" in researcher.get(f"{path}/download", 400)["detail"]
    keyed = api.post("exports", 201, format="csv", extras=["key"])["id"]
    run_jobs()
    assert "sessions.csv" in str(ZipFile(io.BytesIO(researcher.get(f"{path}/download"))).namelist())
    researcher.post("exports", 403, format="redcap")
    researcher.get(f"exports/{keyed}/download", 403)
    researcher.delete(path)
    assert researcher.rows("exports") == []


def test_a_researcher_is_told_why_there_is_no_model_or_reference(study):
    api = Api(study, Role.RESEARCHER)
    factories.participant(study)
    path = f"models/{api.post('models', 201, feature_sets=['egemaps'])['id']}"
    run_jobs()
    assert api.get(path)["status"] == "failed"
    assert "activation test" in api.post(f"{path}/activate", 400)["detail"]
    assert "model" in api.send("models/upload", 400, file=upload("model", "junk"))["detail"]
    assert "10" in api.post("references", 400, group="Controls", cohort=None)["detail"]
