from datetime import datetime
from pathlib import Path

import click

from voxtrail_analytics.errors import InputError


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--study", metavar="CODE", required=True)
@click.option("--participant", metavar="CODE", required=True)
@click.option("--date", "day", type=click.DateTime(["%Y-%m-%d"]), required=True)
@click.option("--time", "at", type=click.DateTime(["%H:%M"]), help="Their own. Default: midday.")
@click.option("--form", required=True, help='The battery\'s form, or "" if it is not known.')
@click.option("--leave-out-bad", is_flag=True, help="Add the rest if a file cannot be played.")
def command(
    folder: Path,
    study: str,
    participant: str,
    day: datetime,
    at: datetime | None,
    form: str,
    leave_out_bad: bool,
) -> None:
    """Add one session from a folder of recordings named by item, such as 07.wav and 05-2.m4a."""
    from voxtrail_site.bootstrap import open_study

    target = open_study(study)
    from voxtrail.interviews.services.files import File, add_files
    from voxtrail.studies.gate import OPERATOR
    from voxtrail.studies.models import BatteryVersion
    from voxtrail_analytics.speech.folders import answer_files

    person = target.participants.filter(code=participant).first()
    if person is None:
        raise InputError(
            f"The study {target.code} has no participant with the code {participant!r}."
        )
    found = answer_files(folder, BatteryVersion.load(target.battery_id))
    session, faults = add_files(
        by=OPERATOR,
        participant=person,
        files=[File(each.path, str(each.path), each.item.number, each.part) for each in found],
        day=day.date(),
        at=at.time() if at else None,
        form=form.upper(),
        leave_out_bad=leave_out_bad,
    )
    for fault in faults:
        click.echo(f"Left out: {fault}", err=True)
    click.echo(f"Session {session.pk} holds {len(found) - len(faults)} recordings.")
