from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore

from voxtrail.jobs.registry import periodic

periodic("accounts.clear_sessions", timedelta(days=1))(SessionStore.clear_expired)
