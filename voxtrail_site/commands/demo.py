import click

from voxtrail_site import processes
from voxtrail_site.demo.isolation import isolate


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--serve/--no-serve", default=True, help="With --no-serve, only build the study.")
def command(port: int, serve: bool) -> None:
    """Build a simulated study and serve it on this machine."""
    from django.conf import settings

    from voxtrail_site.bootstrap import open_installation

    # First, so that a port in use is reported before the wait and not after it.
    listener = processes.listen("127.0.0.1", port) if serve else None
    isolate(listener.getsockname()[1] if listener else port)
    open_installation("voxtrail_site.demo.settings")

    from voxtrail_site.demo.logins import logins
    from voxtrail_site.demo.study import demo_study
    from voxtrail_site.demo.voices import voice_in_background

    study = demo_study()
    voice_in_background(study)
    passwords = logins(study)

    def announce() -> None:
        click.echo(f"\nA simulated study, kept in {settings.HOME}. No person in it is real.\n")
        if serve:
            click.echo(f"  Dashboard           {settings.SITE_URL}/dashboard/")
            click.echo(f"  Play a participant  {settings.SITE_URL}/play/\n")
        for email, password in passwords.items():
            click.echo(f"  {email:<26}{password}")

    if listener:
        processes.run_all(listener, announce)
    else:
        announce()
