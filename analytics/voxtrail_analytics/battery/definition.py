"""What is asked: items, their parts and the alternate forms, read from a battery file."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache, cached_property
from importlib.resources import files

from voxtrail_analytics.errors import InputError

RESERVE = "R"


class Kind(StrEnum):
    """The paradigm of an item. It decides the scorer and how the item is given."""

    DATE = "date"
    LEARNING = "learning"
    COUNTING = "counting"
    DIGITS_FORWARD = "digits_forward"
    DIGITS_BACKWARD = "digits_backward"
    SEVENS = "sevens"
    PHRASE = "phrase"
    SENTENCE = "sentence"
    NAMING = "naming"
    SIMILARITIES = "similarities"
    DELAYED_RECALL = "delayed_recall"
    RECOGNITION = "recognition"
    ANIMALS = "animals"
    LETTER = "letter"
    PROCEDURE = "procedure"
    OPEN = "open"  # asked and kept, never scored


class Replay(StrEnum):
    """What "repeat the question" may say again."""

    ALL = "all"  # the instruction, the part's prompt and its stimulus (the current probe)
    INSTRUCTION = "instruction"  # never the stimulus
    ONCE = "once"  # the stimulus one more time, and the answer is marked as replayed


_HEARD_ONCE = {Kind.LEARNING, Kind.DIGITS_FORWARD, Kind.DIGITS_BACKWARD, Kind.SENTENCE}
_LISTS = {Kind.LEARNING, Kind.DELAYED_RECALL, Kind.ANIMALS, Kind.LETTER}
_RUNS = {Kind.COUNTING, Kind.SEVENS}
_DIGITS = {Kind.DIGITS_FORWARD, Kind.DIGITS_BACKWARD}


@dataclass(frozen=True)
class Part:
    """One thing to answer. It is given as: the item's instruction (first part only), `prompt`,
    `stimulus`, then the item's `cue`. Any of them may be empty."""

    number: int = 1
    prompt: str = ""
    # Said one element at a time: words, single digits, or a whole phrase as one element.
    stimulus: tuple[str, ...] = ()
    # The key, which must never reach a participant or a recogniser. Lists and digits: all of
    # them, in order. Naming and similarities: any one. Recognition: "yes" or "no".
    answers: tuple[str, ...] = ()
    rivals: tuple[
        str, ...
    ] = ()  # naming: wrong answers that must not be listed beside the right one
    # Similarities only: the two things, what earns one point, and what is known to earn none.
    pair: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()
    associations: tuple[str, ...] = ()


@dataclass(frozen=True)
class Item:
    number: int
    key: str
    title: str
    kind: Kind
    domain: str
    instruction: str
    maximum: int | None  # None where the score is an open count, or there is no score
    cue: str = ""
    time_limit: int | None = None  # seconds
    fixed_parts: tuple[Part, ...] = ()  # empty where the parts come from the form
    steps: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    @property
    def needs_form(self) -> bool:
        return not self.fixed_parts

    @property
    def replay(self) -> Replay:
        if self.kind in _HEARD_ONCE or self.kind is Kind.DELAYED_RECALL:
            return Replay.INSTRUCTION
        return Replay.ONCE if self.kind is Kind.PHRASE else Replay.ALL

    @property
    def gathers(self) -> bool:
        """Whether one answer normally takes several turns."""
        return self.kind in _LISTS | _RUNS | {Kind.PROCEDURE, Kind.OPEN}

    @property
    def stimulus_interval(self) -> float:
        """Seconds from the start of one element of the stimulus to the start of the next."""
        return 2.0 if self.kind is Kind.LEARNING else 1.0

    @property
    def expect(self) -> str:
        """All that a recogniser may be told: `date`, `numbers`, `words` or `speech`."""
        if self.kind is Kind.DATE:
            return "date"
        if self.kind in _RUNS | _DIGITS:
            return "numbers"
        return "words" if self.kind in _LISTS else "speech"


@dataclass(frozen=True)
class Form:
    name: str
    words: tuple[str, ...]
    parts: Mapping[Kind, tuple[Part, ...]] = field(hash=False)


@dataclass(frozen=True)
class Battery:
    name: str
    version: str
    items: tuple[Item, ...]
    forms: Mapping[str, Form] = field(hash=False)
    locale: str = "en-US"  # unless a session has its own
    hearing_words: tuple[str, ...] = ()
    practice_items: tuple[Item, ...] = ()
    # What a recogniser writes for a word, such as "sailer" for "sailor".
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    def __hash__(self) -> int:
        return hash(self.fingerprint)  # scorers cache their indexes by battery

    @property
    def rotating_forms(self) -> tuple[str, ...]:
        """The forms that visits rotate through: all but the reserve."""
        return tuple(name for name in self.forms if name != RESERVE)

    @cached_property
    def practice(self) -> Battery:
        """The practice interview, as a battery of its own whose items need no form."""
        return replace(self, name=f"{self.name} practice", items=self.practice_items)

    @cached_property
    def fingerprint(self) -> str:
        """Tells apart two files that differ in content but carry the same name and version."""
        return hashlib.sha256(repr(self).encode()).hexdigest()[:12]

    def item(self, number: int) -> Item:
        for item in self.items:
            if item.number == number:
                return item
        raise InputError(f"The battery {self.name} has no item {number}.")

    def form(self, name: str) -> Form:
        if name not in self.forms:
            raise InputError(f"There is no form {name!r}. The forms are {', '.join(self.forms)}.")
        return self.forms[name]

    def parts(self, item_number: int, form: str | None) -> tuple[Part, ...]:
        """At least one part. `form` may be None only for an item that is the same in all forms."""
        item = self.item(item_number)
        if item.fixed_parts:
            return item.fixed_parts
        if form is None:
            raise InputError(f"Item {item_number} differs by form, and the form is not known.")
        return self.form(form).parts[item.kind]

    def part_count(self, item_number: int) -> int:
        """It needs no form, since every form has as many."""
        return len(self.parts(item_number, next(iter(self.forms))))


def battery_text(*, substitutes: bool = False) -> str:
    """The shipped battery file: the starting point for a study's own."""
    text = (files(__package__) / "data" / "battery.toml").read_text(encoding="utf-8")
    if substitutes:
        return text.replace("use_substitutes = false", "use_substitutes = true")
    return text


@cache
def default_battery(*, substitutes: bool = False) -> Battery:
    return parse_battery(battery_text(substitutes=substitutes))


def parse_battery(text: str) -> Battery:
    """Reads and checks a battery file. An `InputError` names the first fault and where it is."""
    from voxtrail_analytics.battery.loading import load  # it builds the types above

    return load(text)
