import os

import click

from voxtrail_site import processes


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def command(port: int, host: str) -> None:
    """Run a real installation: web server, workers and scheduler."""
    from django.conf import settings

    from voxtrail_site.bootstrap import open_installation

    listener = processes.listen(host, port)
    os.environ.setdefault("VOXTRAIL_URL", f"http://127.0.0.1:{listener.getsockname()[1]}")
    open_installation()

    from voxtrail.accounts.second_factor import refuse_other_key
    from voxtrail.accounts.services import setup_link

    refuse_other_key()

    def announce() -> None:
        click.echo(f"Voxtrail is at {settings.SITE_URL}/ and keeps its data in {settings.HOME}")
        if link := setup_link():
            click.echo(f"Create the first administrator within a day, at:\n  {link}")
        if not settings.ALEXA_SKILL_ID:
            click.echo("Alexa's requests are refused until VOXTRAIL_ALEXA_SKILL_ID is set.")
        if settings.EMAIL_BACKEND.endswith("filebased.EmailBackend"):
            click.echo("No mail is sent, urgent alerts included, until VOXTRAIL_EMAIL_URL is set.")

    processes.run_all(listener, announce)
