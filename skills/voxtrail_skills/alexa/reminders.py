"""A one-off reminder of the next visit. Alexa's own repeats cannot be quarterly."""

from datetime import datetime, time

from ask_sdk_model.interfaces.connections import SendRequestDirective

from voxtrail.interviews.models import DeviceLink, Session
from voxtrail.interviews.services.linking import keep_reminder
from voxtrail.interviews.services.sessions import next_visit
from voxtrail.studies.models import Participant, Visit
from voxtrail_analytics.battery.interview import Reply
from voxtrail_skills.alexa.amazon import NotPermitted
from voxtrail_skills.alexa.call import Call, Topic
from voxtrail_skills.alexa.intents import REMINDERS_SCOPE, TO_OPEN

TIME_OF_DAY = time(10)
# Anyone in the room may hear it, so it names no study and no condition.
WORDS = f"It's time for your next visit. When you have a quiet quarter of an hour, say: {TO_OPEN}"
OFFER = "Shall I remind you on this Echo?"
NOT_SET = "I couldn't set the reminder, so please note the date. Goodbye."
NOT_WANTED = "All right. Goodbye, and take care."


def when(visit: Visit) -> str:
    return f"Your next visit opens on {visit.opens_on:%B} {visit.opens_on.day}."


def after_session(call: Call, link: DeviceLink, farewell: Reply) -> Reply:
    """Follow a finished visit with the date of the next, and the offer of a reminder."""
    take_back_unwanted(call)
    person = link.participant
    complete = person.sessions.counted().filter(status=Session.Status.COMPLETE)
    done = call.memory.session in complete.values_list("pk", flat=True)
    visit = next_visit(person, call.at) if done and person.takes_part else None
    if visit is None:
        return farewell
    wanted = person.remind in (Participant.Remind.PARTICIPANT, Participant.Remind.BOTH)
    if wanted and person.study.send_reminders:
        return call.ask(Topic.REMINDER, f"{farewell.text} {when(visit)}", OFFER)
    return call.tell(f"{farewell.text} {when(visit)} Goodbye.")


def set_reminder(call: Call, link: DeviceLink, *, may_ask: bool) -> Reply:
    person = link.participant
    visit = next_visit(person, call.at)
    if visit is None or not person.takes_part:
        return call.tell(NOT_SET)
    _take_back(call, link)
    try:
        reminder = call.amazon.create_reminder(
            WORDS, local_time=datetime.combine(visit.due_on, TIME_OF_DAY), zone=person.timezone
        )
    except NotPermitted:
        if not may_ask:
            return call.tell(NOT_SET)
        call.directive = _ask_for_permission(person)
        return Reply()
    if not reminder:
        return call.tell(NOT_SET)
    keep_reminder(link=link, reminder=reminder)
    day = f"{visit.due_on:%B} {visit.due_on.day}"
    return call.tell(f"I'll remind you on the morning of {day}. Goodbye, and take care.")


def take_back_unwanted(call: Call) -> None:
    """Amazon's token comes only with a request, so this is the first chance after an exit."""
    for link in call.links:
        if not link.participant.takes_part:
            _take_back(call, link)


def _take_back(call: Call, link: DeviceLink) -> None:
    if link.reminder and call.amazon.delete_reminder(link.reminder):
        keep_reminder(link=link, reminder="")


def _ask_for_permission(participant: Participant) -> SendRequestDirective:
    """Alexa asks by voice, then sends the outcome and this token in a new session."""
    return SendRequestDirective(
        name="AskFor",
        payload={
            "@type": "AskForPermissionsConsentRequest",
            "@version": "2",
            "permissionScopes": [{"permissionScope": REMINDERS_SCOPE, "consentLevel": "ACCOUNT"}],
        },
        token=str(participant.pk),
    )
