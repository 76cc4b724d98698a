import os

import click

from voxtrail_site import processes


@click.group()
def command() -> None:
    """Run one production process. Unsafe settings stop it."""


@command.command()
@click.option("--bind", default="127.0.0.1:8000", show_default=True, help="Address and port.")
@click.option("--workers", type=click.IntRange(1), default=2, show_default=True, help="Processes.")
def web(bind: str, workers: int) -> None:
    """Serve Alexa, the pages and the API, behind a proxy that ends TLS."""
    _become(processes.web(bind, workers=workers))


@command.command()
@click.argument("queues", type=click.Choice(["quick", "speech", "bulk"]), nargs=-1, required=True)
def worker(queues: tuple[str, ...]) -> None:
    """Do the jobs of the named queues, one at a time."""
    if "quick" in queues and len(set(queues)) > 1:
        raise click.UsageError("Give quick its own worker, so that urgent mail never waits.")
    _become(processes.worker(*queues))


@command.command()
def scheduler() -> None:
    """Wake the workers for periodic jobs, retries and lost messages."""
    _become(processes.scheduler())


def _become(process: list[str]) -> None:
    from voxtrail_site import bootstrap, production

    os.environ.setdefault("VOXTRAIL_LOG_FORMAT", "json")
    bootstrap.load_settings()
    production.refuse_unsafe_settings()
    bootstrap.require_current_database()

    from voxtrail.accounts.second_factor import refuse_other_key
    from voxtrail_site import presence

    presence.refuse_other_settings()
    refuse_other_key()
    os.execvp(process[0], process)
