"""What the skill tells Alexa to listen for. Nothing here knows a right answer."""

from typing import NamedTuple

from voxtrail.studies.invocation import INVOCATION
from voxtrail_analytics.battery.interview import Command

TO_OPEN = f"Alexa, open {INVOCATION}."
REMINDERS_SCOPE = "alexa::alerts:reminders:skill:readwrite"


class Spoken(NamedTuple):
    words: str  # what the interview is told was said
    samples: tuple[str, ...] = ()


# Alexa may take any of these out of the free text, so each is turned back into words. They are
# few, and the fallback intent is not among them, because every intent can swallow an answer.
INTENTS = {
    "AMAZON.StopIntent": Spoken(Command.STOP),
    "AMAZON.CancelIntent": Spoken(Command.STOP),
    "AMAZON.NavigateHomeIntent": Spoken(Command.STOP),
    "AMAZON.PauseIntent": Spoken(Command.PAUSE, ("take a break",)),
    "AMAZON.ResumeIntent": Spoken("carry on"),
    "AMAZON.HelpIntent": Spoken(Command.HELP),
    "AMAZON.RepeatIntent": Spoken(Command.REPEAT, ("repeat the question",)),
    "AMAZON.NextIntent": Spoken(Command.NEXT, ("next question", "skip this question")),
    "AMAZON.YesIntent": Spoken(Command.YES),
    "AMAZON.NoIntent": Spoken(Command.NO),
    "PracticeIntent": Spoken("practice", ("practice", "do a practice", "start the practice")),
    "WithdrawIntent": Spoken(
        Command.WITHDRAW, ("i want to leave the study", "withdraw from the study")
    ),
}
