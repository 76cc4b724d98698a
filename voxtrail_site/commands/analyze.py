import json
from pathlib import Path
from typing import Any

import click


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path())
@click.option("--form", help="The form that was given. Items that vary by form need it.")
@click.option("--answered-at", help="When, in ISO 8601. The date item needs it.")
@click.option("--timezone", help="The participant's, such as America/New_York.")
@click.option(
    "--features",
    default="timing,lexical",
    show_default=True,
    help="all, none, or any of timing, lexical, egemaps, compare, speech_embedding and "
    "text_embedding, with commas between.",
)
@click.option("--json", "as_json", is_flag=True, help="A line of JSON a folder, with the features.")
def command(
    folders: tuple[str, ...],
    form: str | None,
    answered_at: str | None,
    timezone: str | None,
    features: str,
    as_json: bool,
) -> None:
    """Transcribe, score and measure recorded sessions.

    Each of FOLDERS is a session, its files named by item: 07.wav, or 05-2.wav for one part. A file
    that cannot be read is named on standard error, and the other answers are still scored.
    """
    from voxtrail_analytics.battery.definition import default_battery
    from voxtrail_analytics.speech.analysis import FeatureSet
    from voxtrail_analytics.speech.files import FileAnalyzer
    from voxtrail_analytics.speech.folders import answer_files
    from voxtrail_analytics.speech.sessions import analyze_session, parse_context
    from voxtrail_analytics.speech.settings import SpeechSettings

    battery = default_battery()
    context = parse_context(battery, form, answered_at, timezone)
    analyzer = FileAnalyzer(SpeechSettings.from_environment(), FeatureSet.parse(features))
    sessions = [answer_files(Path(folder), battery) for folder in folders]
    failed = False
    for folder, files in zip(folders, sessions, strict=True):
        session = analyze_session(files, battery, context, analyzer)
        for answer in session["answers"]:
            for error in answer["errors"]:
                click.echo(f"Error: {error}", err=True)
                failed = True
        if as_json:
            click.echo(json.dumps({"folder": folder, **session}))
        else:
            click.echo("\n".join([folder, *map(_line, session["answers"])]))
    if failed:
        raise click.exceptions.Exit(1)


def _line(answer: dict[str, Any]) -> str:
    score = "" if answer["score"] is None else f"{answer['score']:g}"
    notes = "".join(f" [{note}]" for note in [*answer["problems"], answer["review"]] if note)
    return f"{answer['item']:>4} {score:>4}  {answer['status']:<13}{answer['text']}{notes}"
