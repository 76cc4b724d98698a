"""The checks of `voxtrail doctor`. A finding that is not ok says what to do."""

from collections.abc import Iterator

from voxtrail_site.doctor import services, work
from voxtrail_site.doctor.finding import Finding, Level

__all__ = ["Level", "examine"]

ANYWHERE = {
    "settings": services.configuration,
    "broker": services.broker,
    "files": services.file_store,
    "disk": services.disk,
    "mail": services.mail_server,
    "models": services.models,
    "address": services.public_address,
}
IN_THE_DATABASE = {
    "clock": work.clock,
    "logging": work.database_log,
    "processes": work.processes,
    "queues": work.queues,
    "failures": work.failures,
    "schedule": work.schedule,
    "recordings": work.recordings,
    "backups": work.backups,
    "accounts": work.accounts,
}


def examine() -> Iterator[tuple[str, Finding]]:
    database = work.database()
    yield "database", database
    for subject, check in (
        ANYWHERE | (IN_THE_DATABASE if database.level == Level.OK else {})
    ).items():
        yield from ((subject, finding) for finding in check())
