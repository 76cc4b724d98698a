"""The dashboard's background work."""

from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import periodic
from voxtrail.studies.models import Study
from voxtrail_dashboards import groups


@periodic("dashboard.groups", groups.EVERY, Queue.BULK)
def refresh_groups() -> None:
    for study in Study.objects.all():
        groups.refresh(study)
