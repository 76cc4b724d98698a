import pytest

from tests.support import factories
from tests.support.results import FIRST_VISIT
from voxtrail.interviews.models import Recording
from voxtrail.jobs.models import Job
from voxtrail_analytics.simulation import paper_cohort
from voxtrail_site.demo import handlers, voices
from voxtrail_site.demo.study import attend, enrol_simulated

pytestmark = pytest.mark.django_db
STEADY = next(person for person in paper_cohort() if not person.course.decline)


def attended(study):
    participant = enrol_simulated(study, STEADY, FIRST_VISIT, STEADY.code)
    for number in STEADY.attended[:2]:
        attend(participant, STEADY, number)
    Job.objects.all().delete()
    return participant


@pytest.mark.models
def test_the_latest_session_is_voiced_and_then_the_study_retrains():
    study = factories.study(simulated=True)
    latest = attended(study).sessions.latest("started_at")
    voices.voice_in_background(study)
    voices.voice_in_background(study)
    assert Job.objects.count() == 1
    Job.objects.all().delete()

    handlers.voice(study.pk)
    made = {(each.answer.session, each.answer.item) for each in Recording.objects.all()}
    assert made == {(latest, item) for item in voices.ITEMS}
    assert sum(each.seconds for each in Recording.objects.all()) > 20
    owed = list(Job.objects.order_by("pk").values_list("kind", flat=True))
    assert owed == ["results.analyse"] * 3 + ["demo.voice"]

    with pytest.raises(RuntimeError, match="still to be analysed"):
        handlers.voice(study.pk)
    Job.objects.all().delete()
    handlers.voice(study.pk)
    assert Recording.objects.count() == 3
    assert not study.modelversions.get().active  # one person is too few


def test_a_real_study_is_never_voiced(study):
    attended(study)
    handlers.voice(study.pk)
    assert not Recording.objects.exists()
    assert not study.modelversions.exists()
