"""Settings come from `VOXTRAIL_*` environment variables; docs/configuration.md lists them."""

from voxtrail_site.settings.api import *  # noqa: F403
from voxtrail_site.settings.core import *  # noqa: F403
from voxtrail_site.settings.login import *  # noqa: F403
