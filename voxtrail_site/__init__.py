"""Puts Voxtrail together: settings, URL routing, the Celery app and the command line."""
