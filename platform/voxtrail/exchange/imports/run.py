"""From files to a plan, and from a plan to the database."""

from collections.abc import Callable, Sequence
from pathlib import PurePath

from django.db import transaction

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
    *, by: Actor, kind: str, plan: Plan, also: Callable[[], None] | None = None
) -> None:
    """All of it or nothing. `also` is done in the same transaction."""
    gate.require(by, RIGHTS[kind], plan.study.pk)
    with staging():
        plan.prepare()
        with transaction.atomic():
            lock(Study, plan.study.pk)
            if also:
                also()
            plan.apply(by)
            audit.record(by, "import.finished", plan.study, kind=kind, **plan.counts)
