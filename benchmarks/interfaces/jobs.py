"""What the workers do for one participant, and whatever they do by the clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.interfaces.site import Site
from benchmarks.interfaces.table import FLAT, LINEAR, Row, Work
from tests.support.api import undone
from voxtrail.jobs.registry import HANDLERS
from voxtrail.results.pipeline import update_participant
from voxtrail.studies.models import Study

# These look at everyone.
LINEAR_JOBS = {"dashboard.groups", "staff.remind", "exchange.retention", "backup.standing"}


def rows(site: Site) -> Iterator[Row]:
    def row(name: str, need: str, work: Work, first: Callable[[], object] = dict) -> Row:
        return Row(f"job {name}", need, site.people, "people", partial(_undone, work, first))

    update = partial(update_participant, site.person.pk)
    unscore = site.person.sessions.latest("started_at").scorings.all().delete
    yield row("results.update, a new session", FLAT, update, unscore)
    yield row("results.update, nothing new", FLAT, update, update)
    for kind, handler in HANDLERS.items():
        if handler.every:
            yield row(kind, LINEAR if kind in LINEAR_JOBS else FLAT, partial(handler.run, 0))


@contextmanager
def _undone(work: Work, first: Callable[[], object]) -> Iterator[Work]:
    with undone():
        Study.objects.update(simulated=False)  # or nobody is due a reminder
        first()
        yield work
