import pytest
from django.db import connection
from django.utils import timezone

from tests.support import factories, servers
from tests.support.installation import environment
from voxtrail.interviews.services.safety import Distress, report_distress
from voxtrail_site import processes


@pytest.mark.django_db(transaction=True)
def test_a_call_for_help_is_mailed_by_a_worker_that_has_never_reached_redis(tmp_path):
    person = factories.participant(factories.study(responder_email="nurse@example.org"))
    report_distress(participant=person, distress=Distress.EMERGENCY, words="", at=timezone.now())
    env = environment(
        tmp_path,
        DATABASE_URL=f"sqlite:///{connection.settings_dict['NAME']}",
        BROKER_URL=f"redis+socket://{tmp_path}/absent",
    )

    def mailed():
        return any("nurse@example.org" in path.read_text() for path in tmp_path.glob("outbox/*"))

    with servers.running(processes.worker("quick"), env=env):
        servers.wait_for(mailed, "the mail", 60)
