from voxtrail.jobs.registry import handles
from voxtrail.staff.services import notices

handles("staff.notify")(notices.notify)
