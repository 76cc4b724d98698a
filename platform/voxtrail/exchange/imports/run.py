"""From files to a plan, and from a plan to the database."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import PurePath

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import IntegrityError, transaction

from voxtrail.exchange.imports.labels import Labels
from voxtrail.exchange.imports.participants import Roster, variable_fields
from voxtrail.exchange.imports.plan import Plan
from voxtrail.exchange.imports.rights import RIGHTS
from voxtrail.exchange.imports.sessions import Chat, Sessions
from voxtrail.exchange.reading import kinds
from voxtrail.exchange.reading.files import Files
from voxtrail.exchange.reading.types import Options, Reading
from voxtrail.interviews.services.staged import staging
from voxtrail.results.locks import lock
from voxtrail.studies import audit, gate
from voxtrail.studies.gate import Actor
from voxtrail.studies.models import BatteryVersion, Study
from voxtrail_analytics.errors import InputError

STEPS_AT_ONCE = 6
UNFINISHED = "Part of the import has been stored. Importing the same files again adds the rest."

PLANS: dict[str, type[Plan]] = {
    "participants": Roster,
    "labels": Labels,
    "sessions": Sessions,
    "chat": Chat,
}


def plan_import(
    *, by: Actor, study: Study, kind: str, files: Files, paths: Sequence[PurePath], options: Options
) -> tuple[Reading, Plan | None]:
    """Stores nothing. There is a plan only if nothing is wrong and nothing is unclear."""
    gate.require(by, RIGHTS[kind], study.pk)
    battery = BatteryVersion.load(study.battery_id)
    reading = kinds.read(
        kind, files, paths, options, battery=battery, variables=variable_fields(study)
    )
    plan = PLANS[kind](study, reading) if reading.sound else None
    return reading, plan if reading.sound else None


def apply_import(
    *, by: Actor, kind: str, plan: Plan, also: Callable[[bool], None] | None = None
) -> None:
    """In short transactions, so that no interview waits for it.

    If it is cut short, a new plan for the same files holds just what is left. `also` is called in
    each transaction, and told whether that is the last.
    """
    gate.require(by, RIGHTS[kind], plan.study.pk)
    steps, begun, last = plan.steps(by), False, False
    while not last:
        try:
            with staging():
                part = list(islice(steps, STEPS_AT_ONCE))
                last = len(part) < STEPS_AT_ONCE
                with transaction.atomic():
                    lock(Study, plan.study.pk)
                    if also:
                        also(last)
                    for step in part:
                        step()
                    if last:
                        audit.record(by, "import.finished", plan.study, kind=kind, **plan.counts)
        except (InputError, ValidationError, IntegrityError, ObjectDoesNotExist) as error:
            raise InputError(f"{_reason(error)} {UNFINISHED if begun else ''}".strip()) from error
        begun = True


def _reason(error: Exception) -> str:
    if isinstance(error, IntegrityError | ObjectDoesNotExist):
        return "Someone else changed the same records meanwhile. Check the files again."
    return " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
