"""Every stated limit, with input that goes past it: for the tests and for the benchmark."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Outcome(NamedTuple):
    status: int  # of the response, or of the command
    text: str
    seconds: float


@dataclass(frozen=True)
class Attempt:
    name: str
    make: Callable[..., Outcome]
    status: int
    says: str

    def refused(self, outcome):
        return outcome.status == self.status and self.says in outcome.text


@dataclass(frozen=True)
class Limit:
    what: str  # as in the table of docs/security.md
    figures: str
    attempts: list[Attempt]


def mb(size):
    return f"{size // 10**6:,} MB"
