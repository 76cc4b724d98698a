from datetime import timedelta

from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import handles, periodic
from voxtrail.staff.services import notices, reminders

handles("staff.notify", urgent=True)(notices.notify)
# With the bulk work, so that an urgent mail never waits behind a morning's reminders.
periodic("staff.remind", timedelta(minutes=15), Queue.BULK)(reminders.send_due)
