"""How many of the visits that were expected took place."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count, F, FilteredRelation, Q

from voxtrail.staff.worklist import local_today
from voxtrail.studies.models import Study, Visit


@dataclass(frozen=True)
class Adherence:
    name: str
    held: int = 0
    moved: int = 0  # of those held
    missed: int = 0

    @property
    def expected(self) -> int:
        return self.held + self.missed

    @property
    def percent(self) -> int | None:
        return round(100 * self.held / self.expected) if self.expected else None


def adherence(study: Study) -> dict[str, list[Adherence]]:
    """By cohort, by visit number and in all.

    A visit is missed once its window closes without a finished session. One that had not closed
    when the participant left was never expected.
    """
    # A visit has at most one such session, so the join repeats no row.
    standing = FilteredRelation(
        "sessions", condition=Q(sessions__practice=False, sessions__voided_at=None)
    )
    held = Q(standing__finished_at__isnull=False)
    closed = Q(closes_on__lt=local_today(study))
    stayed = Q(participant__exited_on=None) | Q(closes_on__lt=F("participant__exited_on"))
    cells = (
        Visit.objects.alias(standing=standing)
        .filter(held | (closed & stayed), participant__study=study)
        .values_list("participant__cohort__name", "number")
        .annotate(
            expected=Count("pk"),
            held=Count("pk", held),
            moved=Count("pk", Q(moved_from__isnull=False) & held),
        )
        .order_by("number")
    )
    tables: dict[str, defaultdict[str, Counter[str]]] = {
        name: defaultdict(Counter) for name in ("cohorts", "visits", "all")
    }
    for cohort, number, expected, done, moved in cells:
        names = (cohort or "No cohort", f"Visit {number}", "Everyone")
        for table, name in zip(tables.values(), names, strict=True):
            table[name].update(held=done, moved=moved, missed=expected - done)
    found = {
        key: [Adherence(name, **counts) for name, counts in table.items()]
        for key, table in tables.items()
    }
    found["cohorts"].sort(key=lambda line: line.name)
    return found
