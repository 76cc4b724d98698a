from functools import partial

from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import handles
from voxtrail.studies.services.schedule import replan_participant

handles("studies.replan", Queue.BULK)(partial(replan_participant, respace=False))
handles("studies.respace", Queue.BULK)(partial(replan_participant, respace=True))
