"""`voxtrail restore`"""

from functools import partial
from pathlib import Path

import click

from voxtrail_site.backups import contents, identity_option, os_errors_in_a_line

UNCLAIMED = "unclaimed-recordings.txt"


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option(
    "--backup",
    "name",
    metavar="NAME",
    help="A backup's name, or its start, such as its date. The newest by default.",
)
@identity_option
@os_errors_in_a_line()
def command(folder: Path, name: str | None, identity: Path | None) -> None:
    """Restore a backup from FOLDER into an empty installation that is not running.

    The installation may use another kind of database or storage, and a later release.
    Whoever is known to have been erased since is erased again.
    """
    from django.conf import settings

    from voxtrail.backup.folder import Folder
    from voxtrail_site.bootstrap import load_settings
    from voxtrail_site.environment import variable
    from voxtrail_site.home import replace_secret_key

    source = Folder(folder, identity)
    load_settings()
    from voxtrail.backup.restore import restore

    adopt = None if variable("SECRET_KEY") else partial(replace_secret_key, settings.HOME)
    done = restore(source, name, adopt)

    click.echo(f"Restored {done.name}: {contents(done.manifest)}.")
    click.echo(f"Participants erased again: {done.erased:,}.")
    if done.taken_back:
        counts = ", ".join(f"{kind} {count:,}" for kind, count in done.taken_back.items())
        click.echo(f"Withdrawn or revoked again: {counts}.")
    click.echo(
        f"Erasures, withdrawals and revocations are known up to {done.known_until:%Y-%m-%d %H:%M} "
        "UTC. Check for any later ones before the study goes on."
    )
    if done.rekeyed:
        click.echo("The secret key differs from the backup's. Issue any unused link codes again.")
    if done.unclaimed:
        (path := settings.HOME / UNCLAIMED).write_text("\n".join(done.unclaimed) + "\n")
        click.echo(
            f"Recordings in storage that this backup does not know: {len(done.unclaimed):,}. "
            f"They are kept, beyond the reach of erasure, and listed in {path}."
        )
