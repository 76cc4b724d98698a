"""Checks of what the database says about the whole installation."""

from collections.abc import Iterator
from datetime import timedelta

from django.db import connection
from django.utils import timezone
from django.utils.timesince import timesince

from voxtrail.accounts.models import User
from voxtrail.accounts.second_factor import refuse_other_key
from voxtrail.backup.standing import last_backup
from voxtrail.interviews.models import Recording
from voxtrail.jobs import heartbeat, status
from voxtrail_analytics.errors import InputError
from voxtrail_site import bootstrap, presence
from voxtrail_site.doctor.finding import Finding, fail, ok, warn

RETENTION = "exchange.retention"
CLOCK_ERROR = timedelta(seconds=5)
QUIET = {"log_min_error_statement": "panic", "log_error_verbosity": "terse"}
PAGE = "See Administration, Background work."


def database() -> Finding:
    try:
        bootstrap.require_current_database()
    except InputError as error:
        return fail(str(error))
    return ok(f"{connection.display_name}, up to date.")


def clock() -> Iterator[Finding]:
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        error = abs(cursor.fetchone()[0] - timezone.now())
    if error > CLOCK_ERROR:
        yield fail(f"{error.total_seconds():.0f} s from the database's. Run NTP on both machines.")
    else:
        yield ok("It agrees with the database's.")


def database_log() -> Iterator[Finding]:
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT name, setting FROM pg_settings WHERE name = ANY(%s)", [[*QUIET]])
        found = dict(cursor.fetchall())
    if found == QUIET:
        yield ok("PostgreSQL keeps a failed statement's values out of its log.")
    else:
        wanted = " and ".join(f"{name} = {value}" for name, value in QUIET.items())
        yield warn(f"PostgreSQL logs the values in a statement that fails. Set {wanted}.")


def processes() -> Iterator[Finding]:
    alive = heartbeat.counts()
    if missing := [role for role in heartbeat.ROLES if not alive[role]]:
        yield fail(f"Not running: {', '.join(missing)}. Start each; if it stops, its log says why.")
    else:
        yield ok(", ".join(f"{alive[role]} {role}" for role in heartbeat.ROLES) + ".")
    try:
        presence.refuse_other_settings()
    except InputError as error:
        yield fail(str(error))


def queues() -> Iterator[Finding]:
    backlogs = status.backlogs()
    late = [each for each in backlogs if each.late]
    for each in late:
        minutes = each.wait // timedelta(minutes=1)
        yield fail(
            f"{each.waiting:,} {each.queue} jobs wait, the oldest for {minutes:,} minutes. "
            f"If the broker and the scheduler are up, start another {each.queue} worker."
        )
    if not late:
        yield ok("Waiting: " + ", ".join(f"{b.waiting:,} {b.queue}" for b in backlogs) + ".")


def failures() -> Iterator[Finding]:
    found = status.failures()
    for each in found:
        what = f"{each.count:,} {each.kind} ({each.error or 'its worker stopped'})"
        yield (
            fail(f"Set aside: {what}. {PAGE}") if each.failed else warn(f"Retrying: {what}. {PAGE}")
        )
    if not found:
        yield ok("No job is failing.")


def schedule() -> Iterator[Finding]:
    schedules = {each.kind: each for each in status.schedules()}
    for each in schedules.values():
        if each.late and each.done_at:
            yield fail(f"{each.kind} last succeeded {timesince(each.done_at)} ago. {PAGE}")
    if not (done_at := schedules[RETENTION].done_at):
        yield warn("Retention has never run. It needs the scheduler, and quick and bulk workers.")
    elif not schedules[RETENTION].late:
        yield ok(f"Retention last ran {timesince(done_at)} ago.")


def recordings() -> Iterator[Finding]:
    """A store that was swapped or left unmounted works well, and is empty."""
    kept = Recording.objects.exclude(file="").order_by("pk")
    sample = {*kept[:5], *kept.reverse()[:5]}
    try:
        lost = [each for each in sample if not each.file.storage.exists(each.file.name)]
    except OSError:  # the check of the store has said so
        return
    if lost:
        yield fail(
            f"{len(lost)} of the {len(sample)} oldest and newest are not in the store. Check "
            "VOXTRAIL_STORAGE_URL, or that the home's files folder is mounted."
        )
    else:
        yield ok("The oldest and the newest are in the store." if sample else "None yet.")


def backups() -> Iterator[Finding]:
    made = last_backup()
    if made and made > timezone.now() - timedelta(days=2):
        yield ok(f"The last was made {timesince(made)} ago.")
    else:
        yield warn("None in the last two days. Run `voxtrail backup FOLDER` every night.")


def accounts() -> Iterator[Finding]:
    try:
        refuse_other_key()
    except InputError as error:
        yield fail(str(error))
    if User.objects.filter(is_administrator=True, is_active=True).exists():
        yield ok("There is an administrator.")
    else:
        yield warn("There is no administrator. Run `voxtrail create-admin EMAIL`.")
