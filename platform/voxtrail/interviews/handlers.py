from datetime import timedelta

from django.utils import timezone

from voxtrail.interviews.services import staged
from voxtrail.interviews.services.sessions import close_abandoned
from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import periodic


@periodic("interviews.close_abandoned", every=timedelta(minutes=5))
def close_abandoned_sessions() -> None:
    close_abandoned(at=timezone.now())


@periodic("interviews.sweep_staged", timedelta(hours=1), Queue.BULK)
def sweep_staged() -> None:
    staged.sweep(at=timezone.now())
