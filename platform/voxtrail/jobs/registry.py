"""Which function does each kind of job. Apps register theirs in a `handlers` module."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from voxtrail.jobs.models import Queue

F = TypeVar("F", bound=Callable[..., None])


@dataclass(frozen=True)
class Handler:
    run: Callable[[int], None]
    queue: Queue
    every: timedelta | None = None
    # Goes before all other work, and is never given up on.
    urgent: bool = False
    # Goes next: it is short, and must not wait while a whole cohort is recomputed.
    prompt: bool = False


HANDLERS: dict[str, Handler] = {}


def handles(
    kind: str, queue: Queue = Queue.QUICK, *, urgent: bool = False, prompt: bool = False
) -> Callable[[F], F]:
    """Register a function of one row id. It must be safe to run twice, or after the row is gone."""

    def register(function: F) -> F:
        HANDLERS[kind] = Handler(function, queue, urgent=urgent, prompt=prompt)
        return function

    return register


def periodic(kind: str, every: timedelta, queue: Queue = Queue.QUICK) -> Callable[[F], F]:
    """Register a function of no arguments that runs again and again."""

    def register(function: F) -> F:
        HANDLERS[kind] = Handler(lambda _: function(), queue, every, prompt=True)
        return function

    return register
