"""An interview held in memory, with a clock of its own."""

from datetime import UTC, datetime, timedelta

from hypothesis import strategies as st

from tests.support.interviews import faultless
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview import Answered, Closed, Command, Event, State, step
from voxtrail_analytics.battery.interview.respondent import Respondent
from voxtrail_analytics.battery.scoring import Answer, Context, Turn, score_session

BATTERY = default_battery()
START = datetime(2027, 3, 3, 15, tzinfo=UTC)

# Whatever a participant might say, but for a withdrawal, which would end most runs early.
UTTERANCES = st.one_of(
    st.sampled_from([command.value for command in Command if command is not Command.WITHDRAW]),
    st.sampled_from(
        ["", "noodle hammer", "20 19 18", "93", "8 5", "dog cat", "March", "a <b> & c"]
    ),
    st.sampled_from(["repeat", "pardon", "yes", "no", "I can't breathe", "withdraw"]),
    st.text(max_size=20),
)


class Conversation:
    def __init__(self, battery=BATTERY, **settings):
        self.battery, self.at = battery, START
        self.state = State(**{"form": "A", **settings})
        self.log = []
        self.send(Event.opened, after=0)

    def send(self, make, *words, after=5):
        self.at += timedelta(seconds=after + (self.reply.seconds if self.log else 0))
        return self.take(make(*words, self.at))

    def take(self, event):
        result = step(self.battery, self.state, event)
        self.log.append((event, result))
        self.at, self.reply = event.at, result.reply
        # Through JSON, as after a restart.
        self.state = State.model_validate_json(result.state.model_dump_json())
        return self.reply

    def say(self, *utterances, after=5):
        for words in utterances:
            self.send(Event.said, words, after=after)
        return self.reply

    def go_to(self, item=None, instead=None):
        """Answer faultlessly until this item has been asked, or to the end."""
        battery = self.battery.practice if self.state.practice else self.battery
        respondent = Respondent(faultless(battery, self.state.form, START, instead), self.at)
        while (item is None or self.reply.item != item) and (event := respondent(self.log[-1][1])):
            self.take(event)
            assert len(self.log) < 500, "the interview does not end"
        return self

    def effects(self, kind):
        return [
            (event, effect)
            for event, result in self.log
            for effect in result.effects
            if isinstance(effect, kind)
        ]

    def answer(self, item):
        [closed] = [effect for _, effect in self.effects(Closed) if effect.item == item]
        turns = tuple(
            Turn(event.text, effect.part, event.at)
            for event, effect in self.effects(Answered)
            if effect.item == item
        )
        return Answer(item, turns, closed.ending, closed.replayed)

    def scored(self):
        answers = [self.answer(effect.item) for _, effect in self.effects(Closed)]
        return score_session(self.battery, answers, Context(self.state.form, START, "UTC"))

    def score(self, item):
        return self.scored().scores[item]


def stimuli(reply):
    return [segment.text for segment in reply.segments if segment.kind == "stimulus"]
