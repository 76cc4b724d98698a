"""One step while it is being worked out."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.battery.interview.reply import Reply, Segment, Then, duration, pause, text
from voxtrail_analytics.battery.interview.state import Effect, Mode, Outcome, Stage, State, Step

# After this many useless replies in a row the interview moves on, so nobody is ever trapped.
MAX_MISSES = 3


@dataclass
class Draft:
    battery: Battery
    state: State  # a copy, free to change
    at: datetime
    segments: list[Segment] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)

    @property
    def by_voice(self) -> bool:
        """Whether commands are spoken. Otherwise the page has buttons, and explains them itself."""
        return self.state.mode is not Mode.RECORDED

    @property
    def seconds(self) -> float:
        return sum(duration(segment, slow=self.state.slow) for segment in self.segments)

    def say(self, *sentences: str) -> None:
        self.segments += [text(sentence) for sentence in sentences if sentence]

    def breathe(self) -> None:
        if self.segments:
            self.segments.append(pause(0.5))

    def reply(self, then: Then, *, reprompt: str = "", display: str = "", **question: Any) -> Step:
        reply = Reply(
            segments=tuple(self.segments),
            then=then,
            reprompt=reprompt,
            display=display,
            slow=self.state.slow,
            **question,
        )
        return Step(self.state, reply, tuple(self.effects))

    def ask_yes_or_no(self, question: str) -> Step:
        self.say(question)
        return self.reply(
            Then.YES_NO, reprompt=f"{question} Yes or no?", display=question, may_get_no=True
        )

    def end(self, outcome: Outcome, farewell: str = "") -> Step:
        self.state.stage, self.state.outcome = Stage.OVER, outcome
        self.say(farewell)
        return self.reply(Then.END, display=farewell)
