from pathlib import Path

import click

from voxtrail_analytics.errors import InputError

FORMATS = ("csv", "parquet", "redcap", "bids", "chat", "fhir")
EXTRAS = ("key", "dates", "transcripts", "audio", "embeddings")


@click.command()
@click.option("--study", required=True, metavar="CODE")
@click.option(
    "--format",
    "format_",
    type=click.Choice(FORMATS, case_sensitive=False),
    default="csv",
    show_default=True,
)
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A new folder, or a .zip file."
)
@click.option(
    "--include",
    "extras",
    type=click.Choice(EXTRAS),
    multiple=True,
    help="Add something identifiable, for those who agreed to share it. Repeatable.",
)
@click.option(
    "--internal",
    is_flag=True,
    help="For the study team alone: also those who did not agree to sharing.",
)
@click.option("--freeze", metavar="NAME", help="Export the data as they were in this freeze.")
@click.option(
    "--new-freeze", metavar="NAME", help="Freeze the data under this name, and export that."
)
def command(
    study: str,
    format_: str,
    out: Path,
    extras: tuple[str, ...],
    internal: bool,
    freeze: str | None,
    new_freeze: str | None,
) -> None:
    """Write a study's dataset: de-identified, unless the format or --include says otherwise."""
    from voxtrail_site.bootstrap import open_study

    if freeze and new_freeze:
        raise InputError("Give --freeze or --new-freeze, not both.")
    target = open_study(study)
    from django.core.exceptions import ValidationError

    from voxtrail.exchange.exports import services
    from voxtrail.studies.gate import OPERATOR

    services.check_destination(out)
    if new_freeze is not None:
        try:
            made = services.create_freeze(by=OPERATOR, study=target, name=new_freeze)
        except ValidationError as error:
            raise InputError(f"--new-freeze: {' '.join(error.messages)}") from error
        services.fill_freeze(made.pk)
        freeze = made.name
    frozen = target.freezes.filter(name=freeze).first()
    if freeze is not None and not frozen:
        names = ", ".join(each.name for each in target.freezes.all()) or "none"
        raise InputError(f"There is no freeze called {freeze!r}. The study has: {names}.")
    export = services.describe_export(
        by=OPERATOR, study=target, format=format_, extras=extras, freeze=frozen, internal=internal
    )
    counts = services.write_export(by=OPERATOR, export=export, out=out)
    click.echo(
        f"Wrote {out}. "
        + "Participants: {participants:,}. Sessions: {sessions:,}.".format(**counts)
    )
    if export.extras:
        click.echo(f"It is identifiable: it holds {', '.join(export.extras)}.", err=True)
    if counts["left_out"]:
        click.echo(f"Left out for want of consent: {counts['left_out']:,}.", err=True)
    if counts["unscored"]:
        click.echo(f"Sessions still waiting to be transcribed: {counts['unscored']:,}.", err=True)
