"""Builds the simulated study, through the same services and jobs as a real one."""

from datetime import date, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone
from tqdm import tqdm

from voxtrail.interviews.services.sessions import close_abandoned, open_session
from voxtrail.interviews.services.turns import conduct
from voxtrail.jobs.models import Queue
from voxtrail.jobs.runner import run_all
from voxtrail.results.services.versions import activate_model, start_training
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Channel, Participant, Study
from voxtrail.studies.models.participant import DAYS_A_YEAR
from voxtrail.studies.services.labels import enter_label
from voxtrail.studies.services.participants import enrol, record_consent
from voxtrail.studies.services.studies import create_study
from voxtrail_analytics.battery.interview.respondent import Respondent
from voxtrail_analytics.simulation import Person, paper_cohort

CODE = "demo"
VISITS = 7
ZONE = ZoneInfo("America/New_York")
CONSENT = {"version": "1", "transcripts": True, "audio": True, "training": True, "sharing": True}


def demo_study() -> Study:
    """Built on the first run, all or nothing, and reused after."""
    return Study.objects.filter(code=CODE, simulated=True).first() or _build()


def enrol_simulated(study: Study, person: Person, enrolled_on: date, code: str) -> Participant:
    name = "Memory clinic" if person.visit(1).moca < study.cutoff else "Community"
    participant = enrol(
        cohort=study.cohorts.get_or_create(name=name)[0],
        by=OPERATOR,
        study=study,
        code=code,
        enrolled_on=enrolled_on,
        sex=person.sex,
        education_years=person.education,
        timezone=ZONE.key,
        identity={"birth_date": enrolled_on - timedelta(days=person.age * DAYS_A_YEAR)},
    )
    record_consent(by=OPERATOR, participant=participant, signed_on=enrolled_on, **CONSENT)
    return participant


def attend(participant: Participant, person: Person, number: int) -> None:
    """One past visit: the interview, turn by turn, and then a clinician's MoCA."""
    visit, state = participant.visits.get(number=number), person.visit(number)
    day = participant.enrolled_on + timedelta(days=state.years * DAYS_A_YEAR)
    at = datetime.combine(day, time(10), ZONE)
    session = open_session(participant=participant, channel=Channel.ALEXA, at=at, visit=visit)
    answers = partial(person.speak, number, form=session.form, when=at)
    conduct(session=session, at=at, respond=Respondent(answers, at))
    close_abandoned(at=at + timedelta(days=1), participant=participant)
    enter_label(by=OPERATOR, participant=participant, assessed_on=day, moca_raw=state.moca)


@transaction.atomic
def _build() -> Study:
    # One visit more than has been held, so that the worklist has something coming up.
    study = create_study(
        by=OPERATOR, code=CODE, name="Demo study", simulated=True, visit_count=VISITS + 1
    )
    began = timezone.now().date() - timedelta(days=study.interval_days * VISITS)
    for index, person in enumerate(
        tqdm(paper_cohort(visits=VISITS), "Simulated interviews", disable=None)
    ):
        participant = enrol_simulated(study, person, began + timedelta(days=2 * index), person.code)
        for number in person.attended:
            attend(participant, person, number)
    run_all(Queue.QUICK)

    version = start_training(by=OPERATOR, study=study)
    run_all(Queue.BULK)
    version.refresh_from_db()
    if version.passed:
        activate_model(by=OPERATOR, study=study, version=version)
        run_all(Queue.BULK, Queue.QUICK)
    return study
