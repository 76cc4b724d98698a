"""Settings come from `VOXTRAIL_*` environment variables; docs/configuration.md lists them."""

import voxtrail_site.celery  # noqa: F401  (wherever Django runs, jobs publish through this app)
from voxtrail_site.settings.api import *  # noqa: F403
from voxtrail_site.settings.core import *  # noqa: F403
from voxtrail_site.settings.login import *  # noqa: F403
from voxtrail_site.settings.logs import *  # noqa: F403
from voxtrail_site.settings.security import *  # noqa: F403
