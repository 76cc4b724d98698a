"""How the background work is doing, for the administrator's page, the metrics and the doctor."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from voxtrail.jobs import heartbeat, runner
from voxtrail.jobs.models import Job, Queue
from voxtrail.jobs.registry import HANDLERS

# How long a due job may wait before something is wrong. Quick work includes urgent mail.
PATIENCE = {
    Queue.QUICK: timedelta(minutes=2),
    Queue.BULK: timedelta(hours=2),
    Queue.SPEECH: timedelta(hours=6),
}


@dataclass(frozen=True)
class Backlog:
    queue: Queue
    waiting: int
    since: datetime | None
    workers: int

    @property
    def wait(self) -> timedelta:
        return timezone.now() - self.since if self.since else timedelta()

    @property
    def late(self) -> bool:
        return self.wait > PATIENCE[self.queue]


@dataclass(frozen=True)
class Failure:
    """Jobs of one kind that went wrong in one way."""

    kind: str
    error: str  # empty if the job took its worker down
    failed: bool  # set aside, and not merely waiting for another try
    count: int
    next_try: datetime


@dataclass(frozen=True)
class Schedule:
    kind: str
    every: timedelta
    done_at: datetime | None

    @property
    def late(self) -> bool:
        allowed = self.every + PATIENCE[HANDLERS[self.kind].queue]
        return self.done_at is not None and self.done_at < timezone.now() - allowed


def backlogs() -> list[Backlog]:
    workers = heartbeat.counts()
    return [
        Backlog(
            queue,
            **runner.due(queue).aggregate(waiting=Count("pk"), since=Min("due_at")),
            workers=workers[queue],
        )
        for queue in Queue
    ]


def failing() -> QuerySet[Job]:
    return Job.objects.filter(Q(failed=True) | Q(attempts__gt=1) | ~Q(error=""))


def failures() -> list[Failure]:
    groups = failing().values("kind", "error", "failed")
    rows = groups.annotate(count=Count("pk"), next_try=Min("due_at"))
    return [Failure(**row) for row in rows.order_by("-failed", "kind", "error")]


def schedules() -> list[Schedule]:
    finished = Job.objects.filter(done_at__isnull=False).order_by("done_at")
    done = dict(finished.values_list("kind", "done_at"))
    return [
        Schedule(kind, handler.every, done.get(kind))
        for kind, handler in sorted(HANDLERS.items())
        if handler.every
    ]
