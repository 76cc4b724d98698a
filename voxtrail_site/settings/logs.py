"""Logs go to standard error, for whatever runs the process to keep."""

from voxtrail_analytics.errors import InputError
from voxtrail_site.environment import variable

_format = variable("LOG_FORMAT", "plain")
if _format not in ("plain", "json"):
    raise InputError("VOXTRAIL_LOG_FORMAT must be plain or json.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "voxtrail_site.logs.PlainFormatter"},
        "json": {"()": "voxtrail_site.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # A line for each request and job suits a collector, and would flood a terminal.
        "voxtrail": {"level": "INFO" if _format == "json" else "WARNING"},
        # Without Django's own handlers, one of which would mail whole requests.
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
