"""Sessions for tests, held through the real interview and its services."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

from voxtrail.interviews.services.additions import add_to_session
from voxtrail.interviews.services.sessions import open_session
from voxtrail.interviews.services.turns import conduct
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import BatteryVersion, Channel
from voxtrail_analytics.battery.definition import Kind
from voxtrail_analytics.battery.interview.respondent import Respondent

FIXED = {
    Kind.COUNTING: " ".join(map(str, range(20, 0, -1))),
    Kind.SEVENS: "93 86 79 72 65",
    Kind.ANIMALS: "dog cat horse cow pig sheep lion tiger zebra giraffe whale dolphin eagle owl",
    Kind.LETTER: "fall fire faint fork finger forest funny famous",
    Kind.PROCEDURE: "I wrap it, write the address, pay the postage and take it to the post office",
    Kind.OPEN: "red green blue",
}


def faultless(battery, form, day, instead=None):
    """Answers that earn every point. `instead` maps an item to its words, or to a list of turns."""

    def answers(item, part):
        if item in (instead or {}):
            return [instead[item]] if isinstance(instead[item], str) else instead[item]
        kind, key = battery.item(item).kind, battery.parts(item, form)[part - 1].answers
        if kind is Kind.DATE:
            return [f"{day:%A %B} {day.day} {day.year}"]
        if kind in FIXED:
            return [FIXED[kind]]
        return [key[0] if kind in (Kind.NAMING, Kind.SIMILARITIES) else " ".join(key)]

    return answers


def hold_session(participant, visit=1, *, instead=None, person=None, checks=None, at=None):
    """A finished Alexa session, at ten on the visit's due date unless `at` says otherwise.

    The answers are faultless but for `instead`, or else those of a simulated `person`. An item
    given `[]` leaves the session open there.
    """
    zone = ZoneInfo(participant.timezone or "UTC")
    at = at or datetime.combine(participant.visits.get(number=visit).due_on, time(10), zone)
    session = open_session(participant=participant, channel=Channel.ALEXA, at=at)
    battery, local = BatteryVersion.load(session.battery_id), at.astimezone(zone)

    def simulated(item, part):
        return person.speak(visit, item, part, session.form, local, battery)

    answers = simulated if person else faultless(battery, session.form, local, instead)
    conduct(session=session, at=at, respond=Respondent(answers, at, checks or {}))
    session.refresh_from_db()
    return session


def add_sound(answer, data, **options):
    return add_to_session(
        by=OPERATOR, session=answer.session, item=answer.item, data=data, **options
    )
