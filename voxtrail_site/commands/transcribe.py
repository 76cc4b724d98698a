import json
from pathlib import Path

import click


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option(
    "--expect",
    type=click.Choice(["speech", "numbers", "date", "words"]),
    default="speech",
    show_default=True,
    help="The kind of answer that was asked for.",
)
@click.option("--json", "as_json", is_flag=True, help="A line of JSON a file, with word times.")
def command(files: tuple[str, ...], expect: str, as_json: bool) -> None:
    """Transcribe recordings.

    FILES are WAV, FLAC, MP3, M4A, OGG or WebM. One that cannot be read is named on standard error,
    and the rest are still transcribed.
    """
    from voxtrail_analytics.errors import InputError
    from voxtrail_analytics.speech.analysis import Expect
    from voxtrail_analytics.speech.files import FileAnalyzer
    from voxtrail_analytics.speech.settings import SpeechSettings

    analyze = FileAnalyzer(SpeechSettings.from_environment())
    failed = False
    for file, found in zip(files, analyze((Path(f), Expect(expect)) for f in files), strict=True):
        if isinstance(found, InputError):
            click.echo(f"Error: {found}", err=True)
            failed = True
        elif as_json:
            fields = found.model_dump(mode="json", include={"text", "words", "problems"})
            click.echo(json.dumps({"file": file, **fields}))
        else:
            click.echo(f"{file}\t{found.text}" if len(files) > 1 else found.text)
    if failed:
        raise click.exceptions.Exit(1)
