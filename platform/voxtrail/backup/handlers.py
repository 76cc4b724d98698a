from datetime import timedelta

from voxtrail.backup import standing
from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import handles, periodic

periodic("backup.standing", timedelta(minutes=15), Queue.BULK)(standing.note)
handles("backup.erased", Queue.BULK, prompt=True)(lambda _: standing.note_in_last_folder())
