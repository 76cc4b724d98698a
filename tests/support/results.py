"""Finished sessions for tests of what is computed from them."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from tests.support import factories
from voxtrail.interviews.services.uploads import Given, Upload, add_session
from voxtrail.results.models import Result
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.labels import enter_label
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.simulation import Scenario, simulate_cohort

FIRST_VISIT = datetime(2024, 3, 5, tzinfo=UTC).date()
STEADY = Scenario(impaired=0, declining=0, skipping=0, dropout=0, recogniser_errors=0, noise=0.3)
(HEALTHY,) = simulate_cohort(1, scenario=STEADY)
BLANK = dict.fromkeys((2, 3, 7, 14, 16, 17), "I don't know")


def enrolled(study, **fields):
    return factories.participant(study, enrolled_on=FIRST_VISIT, **fields)


def sit(participant, number, person=HEALTHY, instead=None):
    """A simulated person's answers at a visit, as an upload. `instead` replaces some by item."""
    battery, instead = default_battery(), instead or {}
    visit = participant.visits.get(number=number)
    when = datetime.combine(visit.due_on, time(10), ZoneInfo(participant.timezone))
    answers = [Given(item, text=text) for item, text in instead.items() if text]
    for item in battery.items:
        parts = [] if item.number in instead else battery.parts(item.number, visit.form)
        for part in parts:
            turns = person.speak(number, item.number, part.number, visit.form, when)
            answers.append(Given(item.number, part.number, " ".join(turns)))
    return add_session(by=OPERATOR, upload=Upload(participant, when, answers, visit.form))


def label(session, moca, days_later=0):
    day = session.started_at.date() + timedelta(days=days_later)
    return enter_label(by=OPERATOR, participant=session.participant, assessed_on=day, moca_raw=moca)


def result(session):
    return Result.objects.get(session=session, current=True)
