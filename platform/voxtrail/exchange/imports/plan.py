"""What an import would do, and what the kinds of import have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model

from voxtrail.exchange.reading.fields import CONSENT_CHOICES, consent_choices
from voxtrail.exchange.reading.types import Entry, Reading
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import Consent, Participant, Study

ADD, CHANGE, SAME = "add", "change", "same"
ROWS_A_STEP = 25  # where rows are stored in bulk

T = TypeVar("T")
# A few milliseconds of writing, which leaves whole records behind it.
Step = Callable[[], object]


def _loosely(code: str) -> str:
    """What is left of a code once a spreadsheet or a typist has had it."""
    return code.casefold().lstrip("0")


@dataclass
class Plan(ABC):
    """A subclass works the plan out when it is made, changing nothing, and gives it as `steps`.

    Each entry gains an `action`: add, same, or change with the names of the fields.
    """

    study: Study
    reading: Reading
    enrolled: dict[str, int] = field(init=False)  # everyone's id, by code

    def __post_init__(self) -> None:
        self.enrolled = dict(self.study.participants.values_list("code", "pk"))
        self._alike = {_loosely(code): code for code in self.enrolled}
        self.reading.columns = ("action", *self.reading.columns)
        self.work_out()

    @cached_property
    def people(self) -> dict[str, Participant]:
        """Those whom the entries name."""
        codes = {entry.values["code"] for entry in self.reading.entries} & self.enrolled.keys()
        rows = self.study.participants.select_related("identity", "consent", "cohort")
        named = rows.in_bulk([self.enrolled[code] for code in codes])
        return {person.code: person for person in named.values()}

    @abstractmethod
    def work_out(self) -> None: ...

    @property
    def records_consent(self) -> bool:
        """Which takes a right of its own, whatever the kind of import."""
        return False

    @abstractmethod
    def steps(self, by: Actor) -> Iterator[Step]:
        """Slow work is done here, as each step is asked for, and so outside any transaction."""

    @property
    def counts(self) -> dict[str, int]:
        actions = Counter(
            e.values.get("action", "").partition(" ")[0] for e in self.reading.entries
        )
        return {action: actions[action] for action in (ADD, CHANGE, SAME)}

    def refuse(self, entry: Entry, name: str, message: str) -> None:
        self.reading.problems.append(entry.problem(name, message))

    def lookalike(self, code: str) -> str | None:
        return self._alike.get(_loosely(code))

    def claim(self, code: str) -> None:
        self._alike[_loosely(code)] = code

    def known(self) -> Iterator[tuple[Entry, Participant]]:
        """The entries whose participant is enrolled. The rest are problems."""
        for entry in self.reading.entries:
            if person := self.people.get(code := entry.values["code"]):
                yield entry, person
            else:
                hint = f" Is it {alike!r}?" if (alike := self.lookalike(code)) else ""
                self.refuse(entry, "code", f"No participant has the code {code!r}.{hint}")

    def validate(self, entry: Entry, row: Model, prefix: str = "") -> None:
        """The model's own checks, without those that would query the database for each row."""
        try:
            row.clean_fields(exclude=[f.name for f in row._meta.fields if f.is_relation])
            row.clean()
        except ValidationError as error:
            for name, errors in error.update_error_dict({}).items():
                self.refuse(entry, prefix + name, errors[0].messages[0])

    def consent_in(self, entry: Entry, person: Participant, otherwise_on: date) -> Consent | None:
        """The consent that a row states, if it is news. An old file never undoes a later form."""
        if not (choices := consent_choices(entry)):
            return None
        signed_on, held = entry.values.get("consent_signed_on"), person.consent
        if held and not (signed_on and signed_on > held.signed_on):
            if any(getattr(held, name) != agreed for name, agreed in choices.items()):
                self.reading.note("Consent on record stands, unless the file's is dated later.")
            return None
        if held and len(choices) < len(CONSENT_CHOICES):
            # Taken for a no, a choice that is merely absent would have recordings deleted.
            self.refuse(entry, "consent_signed_on", "A later consent must give all four choices.")
        if not held and not any(choices.values()):
            return None  # REDCap's unticked boxes, for someone who has signed nothing yet
        consent = Consent(
            version=entry.values.get("consent_version", self.study.consent_version),
            signed_on=signed_on or otherwise_on,
            **choices,
        )
        self.validate(entry, consent, "consent_")
        return consent


def in_bulk(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    return (rows[start : start + ROWS_A_STEP] for start in range(0, len(rows), ROWS_A_STEP))


def differing(row: Model, values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if getattr(row, name) != value}


def changed(names: list[str]) -> str:
    return f"{CHANGE} {', '.join(names)}" if names else SAME


def consent_fields(consent: Consent) -> dict[str, Any]:
    return {name: getattr(consent, name) for name in ("version", "signed_on", *CONSENT_CHOICES)}
