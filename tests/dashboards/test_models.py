import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support import axe, dashboard, factories, results
from tests.support.dashboard import DRAWN, FAILING, callback, figures, url
from voxtrail.jobs.models import Job
from voxtrail.results.frames import study_frame
from voxtrail.results.models import ModelVersion, Result
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.roles import Role
from voxtrail.studies.services.studies import update_study
from voxtrail_analytics.longitudinal.evaluation import count_labels
from voxtrail_analytics.longitudinal.panel import CHANGES, Panel
from voxtrail_dashboards import trust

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
    assert "Model 1 had a sensitivity of 100%" in trajectory.text
    # Nobody crossed the cutoff, so nothing shows that this model can follow one person.
    change = client.get(url("change", person.pk))
    assert figures(change).keys() == {"reliable"}
    assert "has not passed the tests of change" in change.text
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


def test_the_labels_needed_are_counted_as_training_counts_them(client, study):
    def person(*totals, days_later=0, **fields):
        someone = dashboard.followed(study, *[{}] * len(totals), **fields)
        for session, total in zip(someone.sessions.order_by("started_at"), totals, strict=True):
            results.label(session, total, days_later)

    def counted():
        factories.run_jobs()
        shown = client.get(url("models", study.code)).context["labels"]
        assert shown == count_labels(Panel.of(*study_frame(study)))
        return shown.below, shown.above

    person(20, 21, 28)
    person(20, 28)
    person(20, days_later=46)
    person(20, consent=factories.EVERYTHING | {"training": False})
    assert counted() == (1, 1)
    update_study(by=OPERATOR, study=study, label_window_days=46)
    assert counted() == (2, 1)
    update_study(by=OPERATOR, study=study, cutoff=30)
    assert counted() == (3, 0)


def test_a_model_is_shown_with_its_record_and_where_that_comes_from():
    change = {"task": "change", "method": "default", "people": 35, "classes": CHANGES}
    change["confusion"] = [[1, 29, 3], [14, 591, 14], [5, 38, 34]]
    version = ModelVersion(number=2, external=True, evaluation={"results": [change]})
    record = trust.record_on_change(version)
    assert "34 of 77 falls, with 17 false alarms, and 1 of 33 rises, with 19 false" in record
    assert "in another study" in record
    assert "has not yet passed" in trust.caution(version)
    version.local = {"activation": {"passed": True}}
    assert trust.caution(version) == ""
