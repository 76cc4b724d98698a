"""The product's settings, plus the page where a visitor plays a participant."""

from voxtrail_site.settings import *  # noqa: F403
from voxtrail_site.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "voxtrail_site.demo"]
ROOT_URLCONF = "voxtrail_site.demo.urls"
REQUIRE_TWO_FACTOR = False
# Browsers share cookies between ports, and a real installation may be on this host too.
SESSION_COOKIE_NAME = "demo_sessionid"
