import pytest
from django.utils import timezone

from tests.support import dashboard
from tests.support.dashboard import url
from voxtrail.interviews.models import Alert
from voxtrail.interviews.services.alerts import raise_alert

pytestmark = pytest.mark.usefixtures("clinician")


def queue(client, study, **query):
    return [alert.kind for alert in client.get(url("review", study.code), query).context["page"]]


def test_the_queue_puts_the_most_pressing_first_and_filters(client, study, participant):
    for kind in (Alert.Kind.WITHDRAWAL, Alert.Kind.DISTRESS):
        raise_alert(participant=participant, kind=kind, message="Said so.", at=timezone.now())
    person = dashboard.declining(study)
    assert queue(client, study) == ["distress", "sudden_drop", "withdrawal"]
    assert queue(client, study, kind="withdrawal") == ["withdrawal"]
    assert queue(client, study, participant=person.pk) == ["sudden_drop"]
    assert queue(client, study, settled=1) == []


def test_a_distress_alert_shows_what_was_said(client, participant):
    told = {"message": "Possible emergency.", "at": timezone.now(), "said": "I have fallen"}
    alert = raise_alert(participant=participant, kind=Alert.Kind.DISTRESS, **told)
    assert "I have fallen" in client.get(url("alert", alert.pk)).text


def test_an_alert_is_acknowledged_commented_on_and_closed(client, study, clinician):
    alert = dashboard.declining(study).alerts.get()
    address = url("alert", alert.pk)
    assert len(client.get(address).context["answers"]) == 3

    assert client.post(address, {"action": "comment", "text": " "}).context["form"].errors
    client.post(address, {"action": "acknowledge", "text": "Will ring."})
    stale = client.post(address, {"action": "close", "seen": "What it said before a correction"})
    assert "changed while you had it open" in stale.text
    assert queue(client, study) == ["sudden_drop"]
    client.post(address, {"action": "close", "text": "Referred."})
    alert.refresh_from_db()
    assert (alert.status, alert.closed_by) == ("closed", clinician)
    assert [comment.text for comment in alert.comments.all()] == ["Will ring.", "Referred."]
    assert (queue(client, study), queue(client, study, settled=1)) == ([], ["sudden_drop"])

    again = client.post(address, {"action": "close", "text": "Too late"})
    assert "already been closed" in again.text
    assert "Too late" in again.text
