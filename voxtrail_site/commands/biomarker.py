from pathlib import Path

import click

from voxtrail_analytics.errors import InputError


@click.group()
def command() -> None:
    """Choose the pre-trained OVBM networks that hear this installation's recordings."""


@command.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def install(file: Path) -> None:
    """Use a network from `voxtrail ovbm pretrain`, in place of any for the same axis."""
    from voxtrail_site.bootstrap import load_settings

    load_settings()
    from voxtrail.results import biomarkers

    click.echo(f"It is the {biomarkers.install(file)} network for recordings from now on.")


@command.command()
@click.argument("axis")
def remove(axis: str) -> None:
    """Stop using the network of an axis."""
    from voxtrail_site.bootstrap import load_settings

    load_settings()
    from voxtrail.results import biomarkers

    if not biomarkers.remove(axis):
        raise InputError(f"No network is installed for {axis!r}.")
