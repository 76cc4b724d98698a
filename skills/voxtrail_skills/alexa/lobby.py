"""The talk around an interview: linking the Echo, finding out who is speaking, and what for."""

from voxtrail.interviews.models import DeviceLink
from voxtrail.interviews.services import safety
from voxtrail.interviews.services.linking import CODE_LENGTH, TooManyTries, link_device
from voxtrail.studies.models import Study
from voxtrail_analytics.battery.interview import Command, Distress, Reply, Then, find_distress
from voxtrail_analytics.battery.interview.commands import (
    confirms_withdrawal,
    find_command,
    is_willing,
    plain,
    yes_or_no,
)
from voxtrail_analytics.battery.interview.distress import distress_reply
from voxtrail_analytics.battery.interview.draft import MAX_MISSES
from voxtrail_analytics.battery.interview.machine import CONFIRM_WITHDRAWAL, WITHDRAWN
from voxtrail_analytics.battery.scoring import spoken_digits
from voxtrail_skills.alexa import interview, reminders
from voxtrail_skills.alexa.call import Call, Memory, Topic, after

SAY_THE_CODE = "Please say the eight digit code from your study team, one digit at a time."
HELP = (
    "This is Vox Trail, which asks the questions for your research study. "
    "It gives no results or medical advice, and can't call for help. "
    "You can say: practice, or stop."
)
AROUND_A_NAME = frozenset(
    """no yes its it this is im i am me my name names here speaking with youre you are hello hi
    oh um uh well dear alexa""".split()  # noqa: SIM905
)
GOODBYE = "All right. Goodbye."


def greet(call: Call, wish: Topic | None = None) -> Reply:
    call.memory = Memory(wish=wish)
    reminders.take_back_unwanted(call)
    people = call.taking_part
    if not people:
        call.memory.topic = Topic.CODE
        return _ask(call, "Welcome to Vox Trail. This Echo isn't linked to a study at the moment.")
    if len(people) > 1:
        call.memory.topic = Topic.NAME
        return _ask(call, "Hello.")
    return _is_it(call, people[0], "Hello.")


def hear(call: Call, words: str) -> Reply:
    memory, command = call.memory, find_command(words)
    if distress := find_distress(words):
        return _distress(call, distress, words)
    confirmed = memory.topic is Topic.WITHDRAWAL and confirms_withdrawal(words)
    if command in (Command.STOP, Command.PAUSE) and not confirmed:
        return call.tell(GOODBYE)
    wish = Topic.PRACTICE if interview.wants_practice(words) else None
    if command is Command.WITHDRAW and memory.topic is not Topic.WITHDRAWAL:
        wish = Topic.WITHDRAWAL
    if memory.topic is None or (memory.participant and call.link is None):
        greeting = greet(call, wish)
        return after(HELP, greeting) if command is Command.HELP else greeting

    if wish:
        memory.wish = wish
        return _proceed(call) if _identified(call) else _ask(call, "Of course. But first:")
    if command is Command.HELP:
        return _ask(call, HELP)
    if command is Command.SLOWER:
        return _ask(call, "Of course.").model_copy(update={"slow": True})
    if command in (Command.REPEAT, Command.PARDON, Command.WAIT):
        return _ask(call, "Take your time." if command is Command.WAIT else "")
    if memory.topic is Topic.CODE:
        return _hear_code(call, words)
    if not _identified(call):
        return _hear_who(call, words)
    sense = confirms_withdrawal if memory.topic is Topic.WITHDRAWAL else is_willing
    return _hear_choice(call, sense(words))


def _ask(call: Call, lead: str = "") -> Reply:
    """Put the question of the topic in hand."""
    match topic := call.memory.topic or Topic.CODE:
        case Topic.CODE:
            call.memory.digits = ""
            return call.ask(topic, lead, SAY_THE_CODE, Then.ANSWER)
        case Topic.NAME:
            names = ", or ".join(_name(call, link) for link in call.taking_part)
            return call.ask(topic, lead, f"Who am I speaking with: {names}?", Then.ANSWER)
        case Topic.IS_IT_YOU if call.link:
            return call.ask(topic, lead, f"Am I speaking with {_name(call, call.link)}?")
        case Topic.WITHDRAWAL:
            return call.ask(topic, lead, CONFIRM_WITHDRAWAL)
        case Topic.REMINDER:
            return call.ask(topic, lead, reminders.OFFER)
    return call.ask(topic, lead, "Would you like a short practice?")


def _missed(call: Call) -> Reply:
    call.memory.misses += 1
    if call.memory.misses >= MAX_MISSES:
        return call.tell("I'm having trouble hearing. Please try again later. Goodbye.")
    return _ask(call, "Sorry, I missed that.")


def _hear_code(call: Call, words: str) -> Reply:
    memory, digits = call.memory, spoken_digits(words)
    if not digits:
        return call.tell(GOODBYE) if yes_or_no(words) is False else _missed(call)
    # A pause ends the turn, so the code may come in pieces, or be started afresh.
    memory.digits = digits if len(digits) >= CODE_LENGTH else memory.digits + digits
    if len(memory.digits) < CODE_LENGTH:
        return call.ask(Topic.CODE, "", "And the rest?", Then.ANSWER)
    try:
        link = link_device(device=call.device, code=memory.digits, at=call.at)
    except TooManyTries:
        return call.tell("That's too many tries for now. Please try again in an hour. Goodbye.")
    if link is None:
        return _ask(call, "That code didn't work. Each one works once, for a week.")
    memory.just_linked = True
    return _is_it(call, link, "Thank you. This Echo is now linked.")


def _is_it(call: Call, link: DeviceLink, lead: str) -> Reply:
    memory = call.memory
    memory.topic, memory.participant, memory.misses = Topic.IS_IT_YOU, link.participant_id, 0
    return _ask(call, lead)


def _hear_who(call: Call, words: str) -> Reply:
    memory, people, agreed = call.memory, call.taking_part, yes_or_no(words)
    said = f" {plain(words)} "
    named = [link for link in people if f" {plain(_name(call, link))} " in said]
    # "Not Ada" and "Ada's husband" are not Ada, and "yes, it's Bob" is not a yes to being Ada.
    if len(named) == 1 and (
        _only_a_name(said, _name(call, named[0])) or (agreed and named[0] == call.link)
    ):
        memory.participant = named[0].participant_id
        return _proceed(call)
    if memory.topic is Topic.NAME:
        return _is_it(call, people[0], "Let me check.") if people else greet(call)
    if agreed is None or (agreed and named):
        return _missed(call)
    if agreed:
        return _proceed(call)
    if others := [link for link in people if call.link and link.pk > call.link.pk]:
        return _is_it(call, others[0], "")
    memory.participant, memory.digits = None, ""
    lead = "I only have questions for people in the study."
    return call.ask(Topic.CODE, lead, "If you have a code of your own, say it now.", Then.ANSWER)


def _only_a_name(said: str, name: str) -> bool:
    around = said.replace(f" {plain(name)} ", " ").split()
    return AROUND_A_NAME.issuperset(around)


def _proceed(call: Call) -> Reply:
    """It is known who is speaking."""
    memory, link = call.memory, call.link
    wish, memory.wish, memory.misses = memory.wish, None, 0
    if link is None:
        return greet(call)
    if wish is Topic.WITHDRAWAL:
        memory.topic = wish
        return _ask(call)
    if wish is None and memory.just_linked and not link.participant.sessions.exists():
        return call.ask(
            Topic.PRACTICE, "Good to meet you.", "Would you like a short practice first?"
        )
    memory.just_linked = False
    return interview.begin(call, link, practice=wish is Topic.PRACTICE)


def _hear_choice(call: Call, agreed: bool | None) -> Reply:
    memory, link = call.memory, call.link
    if agreed is None or link is None:
        return _missed(call)
    if memory.topic is Topic.REMINDER:
        if agreed:
            return reminders.set_reminder(call, link, may_ask=True)
        return call.tell(reminders.NOT_WANTED)
    if memory.topic is Topic.WITHDRAWAL:
        if not agreed:
            return call.tell("All right, you're still in the study. Goodbye.")
        safety.withdraw(participant=link.participant, at=call.at)
        link.participant.refresh_from_db()
        reminders.take_back_unwanted(call)
        return call.tell(WITHDRAWN)
    first_time, memory.just_linked = memory.just_linked, False
    if agreed or first_time:
        return interview.begin(call, link, practice=agreed)
    return call.tell(GOODBYE)


def _distress(call: Call, distress: Distress, words: str) -> Reply:
    identified = _identified(call)
    links = [call.link] if identified and call.link else call.taking_part
    for link in links:
        safety.report_distress(
            participant=link.participant,
            distress=distress,
            words=words,
            at=call.envelope.sent_at,  # the same in a retry
            identified=identified,
        )
    # With no study to ask, the numbers are those that a new study starts with.
    study = links[0].participant.study if links else Study()
    segments = distress_reply(distress, study.emergency_number, study.crisis_line)
    return Reply(segments=tuple(segments), then=Then.HALT)


def _identified(call: Call) -> bool:
    return call.memory.topic not in (None, Topic.CODE, Topic.NAME, Topic.IS_IT_YOU)


def _name(call: Call, link: DeviceLink) -> str:
    """The shortest name that tells them from their housemates."""
    others = [each.participant.identity for each in call.taking_part if each != link]
    for kind in ("given_name", "full_name"):
        name = getattr(link.participant.identity, kind)
        if plain(name) and name not in [getattr(other, kind) for other in others]:
            return name
    return f"participant {link.participant.code}"
