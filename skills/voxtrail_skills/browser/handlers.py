"""The jobs of the channels that record."""

from datetime import timedelta

from django.utils import timezone

from voxtrail.interviews.models import PersonalLink, Turn
from voxtrail.interviews.services import pieces, presses
from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import handles, periodic
from voxtrail.jobs.services import enqueue
from voxtrail.studies.models import BatteryVersion, Participant
from voxtrail_analytics.battery.definition import RESERVE
from voxtrail_analytics.battery.interview import Reply
from voxtrail_skills.browser import prompts
from voxtrail_skills.browser.script import Line, lines, script


def script_of(link: PersonalLink) -> frozenset[Line]:
    """What must have been voiced before this visit can start."""
    participant = link.visit.participant
    battery = BatteryVersion.load(participant.study.battery_id)
    return script(battery, link.visit.form, slow=participant.pace == Participant.Pace.SLOW)


@handles("browser.prepare", Queue.BULK, prompt=True)
def prepare(link_id: int) -> None:
    for link in PersonalLink.objects.filter(pk=link_id):
        prompts.voice(script_of(link))
        enqueue("browser.prepare_spares", link_id)


@handles("browser.prepare_spares", Queue.BULK)
def prepare_spares(link_id: int) -> None:
    """The other pace, and the form of a second attempt."""
    for link in PersonalLink.objects.filter(pk=link_id):
        battery = BatteryVersion.load(link.visit.participant.study.battery_id)
        forms, paces = (link.visit.form, RESERVE), (False, True)
        prompts.voice(
            {each for f in forms for slow in paces for each in script(battery, f, slow=slow)}
        )


# Someone is waiting, and it takes a few seconds, so it does not queue behind a transcription.
@handles("browser.voice_turn", Queue.QUICK)
def voice_turn(turn_id: int) -> None:
    for turn in Turn.objects.filter(pk=turn_id):
        prompts.voice(lines(Reply.model_validate(turn.reply)))


@handles(pieces.CUT, Queue.SPEECH)
def cut(session_id: int) -> None:
    from voxtrail_skills.browser.cutting import cut_session

    cut_session(session_id)


@periodic("browser.sweep", every=timedelta(minutes=5))
def sweep() -> None:
    presses.stop_waiting(at=timezone.now())
    pieces.sweep(at=timezone.now())
