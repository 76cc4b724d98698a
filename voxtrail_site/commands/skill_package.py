from pathlib import Path

import click


@click.command()
@click.option("--endpoint", required=True, help="The installation's public https address.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="alexa-skill",
    show_default=True,
    help="The folder in which to run `ask deploy`.",
)
@click.option(
    "--locale",
    "locales",
    type=click.Choice(["en-US", "en-CA", "en-GB", "en-AU", "en-IN"]),
    multiple=True,
    default=["en-US"],
    show_default=True,
    help="The language of the participants' Echos. May be repeated.",
)
@click.option("--wildcard", is_flag=True, help="The server's certificate is a wildcard one.")
@click.option("--privacy-policy", default="", metavar="URL", help="The study's privacy policy.")
def command(
    endpoint: str, out: Path, locales: tuple[str, ...], wildcard: bool, privacy_policy: str
) -> None:
    """Write the Alexa skill for an installation, ready for the ASK CLI."""
    from voxtrail_skills.alexa.package import write_package

    for path in write_package(
        out, endpoint=endpoint, locales=locales, wildcard=wildcard, privacy_policy=privacy_policy
    ):
        click.echo(path)
