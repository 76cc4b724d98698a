"""The `voxtrail` command."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from voxtrail.errors import StoreUnavailable
from voxtrail_analytics.errors import InputError
from voxtrail_site import commands


class Commands(click.Group):
    """Each module in `voxtrail_site.commands` is a subcommand, through its `command`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        # A trailing underscore lets a module take a keyword's name, as `import_` does.
        return [info.name.rstrip("_").replace("_", "-") for info in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        modules = dict(zip(self.list_commands(ctx), iter_modules(commands.__path__), strict=True))
        if cmd_name not in modules:
            return None
        return import_module(f"{commands.__name__}.{modules[cmd_name].name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, StoreUnavailable) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="voxtrail")
def main() -> None:
    """Follow older adults' cognition by voice. Research use only. Not a diagnosis."""
