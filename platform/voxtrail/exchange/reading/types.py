"""What a reader is told, and what it finds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any


class Type(Enum):
    TEXT = auto()
    NUMBER = auto()
    WHOLE = auto()
    DATE = auto()
    BIRTH_DATE = auto()
    MOMENT = auto()


@dataclass(frozen=True)
class Field:
    """Something that a table may tell us."""

    name: str
    label: str
    aliases: str = ""  # other headers for it, the likeliest first, separated by commas
    type: Type = Type.TEXT
    # For a field with a closed set of values: each value, and its spellings separated by commas.
    choices: Mapping[str, str] = field(default_factory=dict)
    parse: Callable[[str], Any] | None = None  # raises ValueError at a cell that is not `wanted`
    wanted: str = ""
    limits: tuple[float, float] | None = None
    required: bool = False

    @property
    def headers(self) -> list[str]:
        return [self.name, *filter(None, map(str.strip, self.aliases.split(","))), self.label]


@dataclass(frozen=True)
class Options:
    """What a person has told us about their files. Stored as JSON while an import waits."""

    columns: dict[str, str] = field(default_factory=dict)  # field to header; "" for none
    day_first: dict[str, bool] = field(default_factory=dict)  # by field; "" stands for all
    values: dict[str, dict[str, str]] = field(default_factory=dict)  # by field: code to meaning
    # For CHAT files that do not say.
    code: str = ""
    date: str = ""
    form: str = ""
    speaker: str = ""
    item: int | None = None


@dataclass(frozen=True)
class Problem:
    message: str
    file: str = ""
    row: int | None = None
    column: str = ""

    def __str__(self) -> str:
        row, column = self.row and f"row {self.row}", self.column and f"column {self.column!r}"
        place = ", ".join(part for part in (self.file, row, column) if part)
        return f"{place}: {self.message}" if place else self.message


@dataclass(frozen=True)
class Question:
    """The order of a column's dates or, where there are `choices`, what a code in it stands for."""

    field: str
    file: str
    row: int
    column: str
    example: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Piece:
    """A transcript or a recording of one answer. Sound is fetched only when it is needed."""

    item: int
    part: int | None = None
    text: str = ""
    sound: Callable[[], bytes] | None = None
    name: str = ""  # of the sound's file


@dataclass
class Entry:
    """One participant, label, session or transcript. `values` has no key for an empty cell."""

    values: dict[str, Any]
    file: str
    row: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    pieces: list[Piece] = field(default_factory=list)  # of a session

    def problem(self, name: str, message: str) -> Problem:
        return Problem(message, self.file, self.row, self.headers.get(name, ""))


@dataclass
class Reading:
    columns: tuple[str, ...]  # of the preview
    fields: tuple[Field, ...] = ()
    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)  # every column of the tables
    mapping: dict[str, str] = field(default_factory=dict)  # field to header

    @property
    def sound(self) -> bool:
        return not (self.problems or self.questions)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def rows(self) -> Iterator[list[str]]:
        for entry in self.entries:
            yield [shown(entry.values.get(column)) for column in self.columns]

    def merge(self, entries: Iterable[Entry], *key: str) -> list[Entry]:
        """One entry for each key, as from REDCap's row for each event. Rows may not disagree."""
        merged: dict[tuple[Any, ...], Entry] = {}
        for entry in entries:
            first = merged.setdefault(tuple(entry.values[name] for name in key), entry)
            for name, value in entry.values.items() if first is not entry else ():
                if first.values.setdefault(name, value) != value:
                    other = f"{shown(first.values[name])!r} for the same code"
                    message = f"{shown(value)!r} disagrees with {other} (see row {first.row})."
                    self.problems.append(entry.problem(name, message))
        return list(merged.values())


def shown(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.15g}"
        case list() | tuple():
            return "; ".join(map(shown, value))
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
