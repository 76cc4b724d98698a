import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support import axe, dashboard, factories, results
from tests.support.dashboard import DRAWN, FAILING, callback, figures, url
from voxtrail.jobs.models import Job
from voxtrail.results.models import Result
from voxtrail.studies.roles import Role

pytestmark = pytest.mark.usefixtures("researcher")


def labelled(study):
    """Ten people on each side of the cutoff, whom their answers tell apart."""
    for number in range(20):
        visits, moca = (
            ([FAILING] * 2, 18 + number % 5) if number % 2 else ([{}] * 2, 27 + number % 3)
        )
        name = {"family_name": "Secretname"}
        person = dashboard.followed(study, *visits, code=f"SECRET{number}", identity=name)
        for session in person.sessions.all():
            results.label(session, moca)
    return person


def train(client, study):
    address = client.post(url("models", study.code), {"train": ""}).url
    assert "Training and cross-validating" in client.get(address).text
    factories.run_jobs()
    return study.modelversions.first()


def activate(client, study, number):
    reply = client.post(url("activate", study.code, number), follow=True)
    factories.run_jobs()
    return reply.text


def estimated_by():
    return set(Result.objects.filter(current=True).values_list("model__number", flat=True))


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_the_life_of_a_model(client, study, researcher, page, live_server):
    person = labelled(study)
    first = train(client, study)
    shown = client.get(url("model", first.pk))
    assert {"comparison", "roc", "calibration", "confusion"} <= figures(shown).keys()
    assert "Majority class" in shown.text
    assert "No voice model was trained" in shown.text
    change = callback(client, "evaluation", first.pk, "task=change")
    for reply in (shown, change, client.get(url("models", study.code))):
        assert "secret" not in reply.text.lower()
        assert person.export_id not in reply.text

    activate(client, study, train(client, study).number)
    assert estimated_by() == {2}
    assert "Roll back" in client.get(url("models", study.code)).text
    activate(client, study, 1)
    assert estimated_by() == {1}

    client.post(url("freeze", study.code), {"members": "labels", "group": "Normal MoCA"})
    factories.run_jobs()
    assert study.references.get(active=True).people == 10

    dashboard.sign_in(page, live_server, client, researcher)
    for address in (url("model", first.pk), url("models", study.code), url("freeze", study.code)):
        page.goto(live_server.url + address)
        page.wait_for_function(DRAWN)
        assert axe.violations(page) == []

    portable = client.post(url("download", first.pk)).content
    other = factories.study()
    client.force_login(factories.member(other, Role.RESEARCHER))
    upload = {"file": SimpleUploadedFile("model", portable)}
    assert "too few labels" in client.post(url("bring_in", other.code), upload, follow=True).text

    client.force_login(factories.member(study, Role.CLINICIAN))
    trajectory = client.get(url("participant", person.pk))
    assert "90% interval" in trajectory.text
    assert "Frozen from Normal MoCA" in trajectory.text
    assert "Log-odds" in client.get(url("saliency", person.pk)).text
    classes = figures(client.get(url("change", person.pk)))["model"]["data"][0]["text"]
    assert classes == [["stayed<br>below"]]
    assert client.get(url("report", person.pk)).status_code == 200

    client.force_login(researcher)
    activate(client, study, 0)
    assert estimated_by() == {None}


def test_a_study_without_labels_is_told_what_it_needs(client, study):
    assert "10 more under the cutoff" in client.get(url("models", study.code)).text
    version = train(client, study)
    assert "Training failed" in client.get(url("model", version.pk)).text
    assert "passed the activation test" in activate(client, study, version.number)
    refused = client.post(url("freeze", study.code), {"members": "labels", "group": "Controls"})
    assert "Controls has 0" in refused.text
    junk = {"file": SimpleUploadedFile("notes.txt", b"not a model")}
    assert client.post(url("bring_in", study.code), junk).context["form"].non_field_errors()


def test_a_training_job_that_gave_up_is_not_awaited(client, study):
    client.post(url("models", study.code), {"train": ""})
    address = url("training", study.modelversions.get().pk)
    assert client.get(address).json() == {"pending": True}
    Job.objects.update(failed=True)
    assert client.get(address).json() == {"pending": False}
