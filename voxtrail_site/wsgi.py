"""The web application."""

import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "voxtrail_site.settings")
application = get_wsgi_application()
reverse("alexa")  # Imports every view now, so that the first Alexa turn does not wait for it.
