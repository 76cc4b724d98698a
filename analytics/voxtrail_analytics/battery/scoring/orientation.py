"""Today's date."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from voxtrail_analytics.battery.scoring.dates import FIELDS, Mention, Phrase, phrases_in, readings
from voxtrail_analytics.battery.scoring.task import (
    CORRECTING,
    GO_ON,
    HEDGED,
    REPLACED,
    RETRACTED,
    Link,
    Outcome,
    Task,
)
from voxtrail_analytics.battery.scoring.tokens import Token, hear, mark
from voxtrail_analytics.battery.scoring.types import Context, Ending, Flag, FollowUp, Status, Turn
from voxtrail_analytics.battery.scoring.vocabulary import Aside

_QUESTIONS = {
    "month": "What month is it?",
    "day": "What day of the month is it?",
    "year": "What year is it?",
    "weekday": "What day of the week is it?",
}
_YEAR_GOES_ON = ("nineteen", "twenty", "20", "thousand", "2000", "and")
_ASKS_AGAIN = (Aside.COMMAND, Aside.WAKE_WORD)
_MONTH_FIRST = ("US", "CA", "PH")


@dataclass
class SpokenDate:
    """What has been said so far. A field has several candidates if it can be read several ways."""

    candidates: dict[str, list[Mention | None]] = field(default_factory=dict)
    hedged: set[str] = field(default_factory=set)
    corrections: int = 0
    to_ask: str | None = None
    half_a_year: bool = False
    _last: str | None = None

    def values(self, name: str) -> set[int | None]:
        return {mention.value if mention else None for mention in self.candidates.get(name, [None])}

    def is_settled(self, name: str) -> bool:
        values = self.values(name)
        if name == "year":
            values = {value and value % 100 for value in values}
        return len(values) == 1 and None not in values and name not in self.hedged

    def take(self, phrase: Phrase, asked: str | None, day_first: bool) -> None:
        about = self._last if phrase.link else asked
        ways = readings(phrase, self.candidates, about, day_first)
        link = phrase.link
        for name in dict.fromkeys(mention.field for way in ways for mention in way):
            options = [[None, *(m for m in way if m.field == name)][-1] for way in ways]
            for mention in (m for way in ways for m in way if m.field == name):
                mark(mention.tokens, REPLACED)
            self._settle(name, options, link)
            self._last = name
            link = link if link in CORRECTING else None  # "or" and "not" reach one field

    def _settle(self, name: str, options: list[Mention | None], link: Link | None) -> None:
        old = [mention for mention in self.candidates.get(name, ()) if mention]
        same = {m.value for m in old} == {m and m.value for m in options}
        if link is Link.NOT:
            for mention in filter(None, [*options, *(old if same else ())]):
                mark(mention.tokens, RETRACTED)
            if same:
                del self.candidates[name]
                self.corrections += 1
        elif old and link is Link.OR and not same:
            self.hedged.add(name)
            for mention in filter(None, [*old, *options]):
                mark(mention.tokens, HEDGED)
        elif not (None in options and self.is_settled(name)):
            self.corrections += self.is_settled(name) and not same
            self.hedged.discard(name)
            self.candidates[name] = options
            for mention in old if same else ():
                mark(mention.tokens, "said again")


def read_date(turns: Sequence[Sequence[Token]], locale: str) -> SpokenDate:
    """Replays the exchange, to know which field each reply was asked for."""
    day_first = not locale.upper().endswith(_MONTH_FIRST)
    phrases = phrases_in([token for turn in turns for token in turn])
    spoken = SpokenDate()
    asked: list[str] = []
    begun = False
    held: list[Phrase] = []
    for turn in turns:
        own = [phrase for phrase in phrases if turn and phrase.turn == turn[0].turn]
        if held and own and not own[0].link:
            own[0].atoms[:0] = held.pop().atoms
        own, held = held + own, []
        # "Twenty", and then a pause that the microphone took for the end.
        spoken.half_a_year = (
            spoken.to_ask == "year" and bool(own and turn) and turn[-1].word in _YEAR_GOES_ON
        )
        if spoken.half_a_year:
            held = own
            continue
        for phrase in own:
            spoken.take(phrase, spoken.to_ask, day_first)
        begun |= bool(turn)
        if begun and not (turn and all(t.reason in _ASKS_AGAIN for t in turn)):
            asked += filter(None, [spoken.to_ask])
            spoken.to_ask = next(
                (f for f in FIELDS if f not in asked and not spoken.is_settled(f)), None
            )
    for phrase in held:
        spoken.take(phrase, spoken.to_ask, day_first)
    return spoken


def parse_date(text: str, locale: str = "en-US") -> dict[str, int]:
    """The month, day, year and weekday (Monday is 0) that a text gives beyond doubt.

    A year said in two digits stays below 100.
    """
    spoken = read_date(hear([Turn(text)]), locale)
    return {
        name: max(filter(None, spoken.values(name)), default=0)
        for name in FIELDS
        if spoken.is_settled(name)
    }


def _true_dates(at: datetime | None, context: Context) -> tuple[list[date], list[Flag]]:
    """The dates that are right: none if the participant's own clock is unknown."""
    if at is None:
        return [], []
    clocks = [at]  # a time without an offset is already the participant's
    if at.tzinfo:
        zones = []
        for name in filter(None, (context.device_timezone, context.timezone)):
            with suppress(KeyError, ValueError, OSError):
                zones.append(ZoneInfo(name))
        # An offset such as -05:00 is a local time. UTC is only how times are stored.
        clocks = [at.astimezone(zone) for zone in zones] or ([at] if at.utcoffset() else [])
    dates = [clock.date() for clock in clocks]
    flags = [Flag.ZONES_DISAGREE] if len({clock.utcoffset() for clock in clocks}) > 1 else []
    if just_past := [clock.date() - timedelta(days=1) for clock in clocks if clock.hour == 0]:
        flags.append(Flag.NEAR_MIDNIGHT)
    return dates + just_past, flags


def _is_right(name: str, value: int | None, today: date) -> bool:
    if name == "year":
        return value in (today.year, today.year % 100)
    return value == (today.weekday() if name == "weekday" else getattr(today, name))


def score_date(task: Task) -> Outcome:
    spoken = read_date(task.turns, task.context.locale or task.battery.locale)
    outcome = Outcome(measures={"corrections": spoken.corrections})
    skips = any(token.reason is Aside.SKIP for token in task.tokens)
    if spoken.to_ask and not skips and task.ending is Ending.ANSWERED:
        question = FollowUp(spoken.to_ask, _QUESTIONS[spoken.to_ask])
        outcome.follow_up = GO_ON if spoken.half_a_year else question
    if not spoken.candidates and not any(token.reason == RETRACTED for token in task.words):
        return outcome
    dates, outcome.flags = _true_dates(task.at, task.context)
    if not dates:
        for name, mentions in spoken.candidates.items():
            mark(mentions[0].tokens if mentions[0] else (), f"the {name}, not checked")
        outcome.status = Status.INVALID
        outcome.review = (
            "The participant's time zone is not known."
            if task.at
            else "The time of the answer is not known."
        )
        return outcome

    given = [name for name in FIELDS if name in spoken.candidates and name not in spoken.hedged]

    def verdicts(today: date) -> dict[str, set[bool]]:
        return {name: {_is_right(name, v, today) for v in spoken.values(name)} for name in given}

    today = max(dates, key=lambda day: sum(map(sum, verdicts(day).values())))
    judged = verdicts(today)
    outcome.points = sum(map(all, judged.values()))
    _explain(spoken, judged)
    if doubtful := [name for name in given if len(judged[name]) > 1]:
        outcome.status = Status.NEEDS_REVIEW
        outcome.review = (
            f"The date can be read two ways. Did they give the right {' and '.join(doubtful)}?"
        )
    outcome.measures |= {
        name: float(all(judged[name])) if name in judged else None for name in FIELDS
    }
    outcome.measures["days_off"] = _days_off(spoken, today)
    if len(spoken.candidates) < len(FIELDS):
        outcome.flags.append(Flag.DATE_PARTS_NOT_GIVEN)
        if task.ending in (Ending.INTERRUPTED, Ending.NO_INPUT, Ending.SKIPPED):
            outcome.flags.append(Flag.INCOMPLETE)
    if task.context.has_screen:
        outcome.flags.append(Flag.SCREEN_DEVICE)
    return outcome


def _explain(spoken: SpokenDate, judged: dict[str, set[bool]]) -> None:
    notes: dict[Token, list[tuple[str, bool]]] = {}
    for name, verdicts in judged.items():
        mention = max(filter(None, spoken.candidates[name]), key=lambda m: len(m.tokens))
        verdict = (
            "could be the"
            if len(verdicts) > 1
            else "the right"
            if all(verdicts)
            else "not the right"
        )
        mark(mention.tokens, name)
        # One written number can hold several fields.
        notes.setdefault(mention.tokens[0], []).append((f"{verdict} {name}", all(verdicts)))
        held = notes[mention.tokens[0]]
        mark(mention.tokens, "; ".join(note for note, _ in held), sum(right for _, right in held))


def _days_off(spoken: SpokenDate, today: date) -> int | None:
    """From today to the nearest day with the month and day that were said."""
    if not (spoken.is_settled("month") and spoken.is_settled("day")):
        return None
    (month,), (day,) = spoken.values("month"), spoken.values("day")
    gaps = []
    for year in (today.year - 1, today.year, today.year + 1):
        with suppress(ValueError):  # February 30
            gaps.append(abs((date(year, month or 0, day or 0) - today).days))
    return min(gaps, default=None)
