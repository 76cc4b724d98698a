"""`voxtrail backup`"""

from pathlib import Path

import click

from voxtrail_analytics.errors import InputError
from voxtrail_site.backups import contents, identity_option, os_errors_in_a_line

INCOMPLETE = 3


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, file_okay=False))
@click.option(
    "--keep",
    type=click.IntRange(1),
    metavar="N",
    help="Afterwards, delete all but the newest N backups.",
)
@click.option(
    "--encrypt-to",
    "recipients",
    multiple=True,
    metavar="KEY",
    help="An age public key. Repeatable.",
)
@click.option("--list", "listing", is_flag=True, help="Only list the folder's backups.")
@click.option("--verify", is_flag=True, help="Only check every byte of the folder's backups.")
@identity_option
@os_errors_in_a_line()
def command(
    folder: Path,
    keep: int | None,
    recipients: tuple[str, ...],
    listing: bool,
    verify: bool,
    identity: Path | None,
) -> None:
    """Add a backup of the database, recordings and models to FOLDER.

    The installation can go on running. Only files that the folder lacks are copied.
    """
    if (listing or verify) and (keep or recipients):
        raise InputError("--list and --verify make no backup, so take no --keep or --encrypt-to.")
    if identity and not verify:
        raise InputError("--identity goes with --verify. To encrypt, give --encrypt-to.")
    if verify:
        _verify(folder, identity)
    elif listing:
        _list(folder)
    else:
        _make(folder, recipients, keep)


def _make(path: Path, recipients: tuple[str, ...], keep: int | None) -> None:
    from voxtrail_site.bootstrap import load_settings

    # No migration: the backup before an upgrade must be of the database as it is.
    load_settings()
    from voxtrail.backup.folder import Folder
    from voxtrail.backup.make import back_up
    from voxtrail.backup.upkeep import prune

    made = back_up(path, recipients)
    click.echo(f"Made {made.name}: {contents(made.manifest)}, of which {made.copied:,} new.")
    if not recipients:
        click.echo("It is not encrypted, and holds health data and the secret key.", err=True)
    if keep:
        with (folder := Folder(path)).locked(writing=True):
            click.echo(f"Older backups deleted: {prune(folder, keep, made.missing):,}.")
    if made.missing:
        click.echo(
            f"Files that have a row but are not in storage: {len(made.missing):,}, such as "
            f"{min(made.missing)}. The backup lacks them. Any older one that has one is kept.",
            err=True,
        )
        raise click.exceptions.Exit(INCOMPLETE)


def _list(path: Path) -> None:
    from voxtrail.backup.folder import DamagedError, Folder

    folder = Folder(path)
    for name in folder.names():
        try:
            manifest = folder.manifest(name)
            click.echo(f"{name}  release {manifest.release}  {contents(manifest)}")
        except DamagedError:
            click.echo(f"{name}  damaged")


def _verify(path: Path, identity: Path | None) -> None:
    from voxtrail.backup.folder import Folder
    from voxtrail.backup.upkeep import verify

    folder, damaged = Folder(path, identity), 0
    with folder.locked():
        newest = folder.choose(None)
        for name, fault in verify(folder, folder.names()):
            click.echo(f"{name}  {fault or 'whole'}")
            damaged += bool(fault)
        if damaged:
            raise InputError(f"Damaged backups: {damaged:,} of {len(folder.names()):,}.")
        if identity:
            folder.read(folder.manifest(newest).secret_key)
            click.echo("The key opens them." if folder.label.recipients else "None is encrypted.")
