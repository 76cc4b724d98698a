import os
import sys

import click

COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


@click.command()
def command() -> None:
    """Check this installation, and say what to do about each fault. Exits 1 if a check fails."""
    os.environ["HF_HUB_OFFLINE"] = "1"  # models are looked for, and never fetched

    from voxtrail_site.bootstrap import load_settings

    load_settings()
    from voxtrail_site.doctor import Level, examine

    failed = False
    for subject, finding in examine():
        mark = click.style(f"{finding.level:<5}", fg=COLOURS[finding.level])
        click.echo(f"{mark} {subject:<11} {finding.text}")
        failed |= finding.level == Level.FAIL
    sys.exit(failed)
