import io
import sys
from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--battery", type=click.File("rb"), help="A study's own battery file.")
@click.option(
    "--explain", is_flag=True, help="Add the maximum, flags, and the reason for each word."
)
def command(file: Path, battery: io.BufferedReader | None, explain: bool) -> None:
    """Score a table of transcripts.

    FILE is CSV, TSV or Excel, or - for standard input. It has the columns item (1-18) and
    transcript, and may have form, part (from 1), answered_at (ISO 8601) and timezone. It is printed
    as CSV with score (empty if missing) and status added.
    """
    from voxtrail_analytics.battery.definition import default_battery, parse_battery
    from voxtrail_analytics.battery.scoring.transcripts import COLUMNS, score_transcripts
    from voxtrail_analytics.tables import MAX_BYTES, header_key, read_table, write_csv
    from voxtrail_analytics.text import decode_text

    chosen = (
        parse_battery(decode_text(battery.read(MAX_BYTES)) or "") if battery else default_battery()
    )
    source = sys.stdin.buffer.read(MAX_BYTES + 1) if str(file) == "-" else file
    table = read_table(source, expect=COLUMNS)
    scores = score_transcripts(chosen, table)

    added = ["score", "status", *(["maximum", "flags", "review", "words"] if explain else [])]
    # A column of that name may be an examiner's own scores, so it is kept.
    header = [f"input_{name}" if header_key(name) in added else name for name in table.columns]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write_csv(sys.stdout, [header + added])
    for row, score in zip(table.rows, scores, strict=True):
        cells = [*row, score.value, score.status]
        if explain:
            words = (f"{word.text} [{word.credit:g}: {word.reason}]" for word in score.words)
            cells += [score.maximum, " ".join(score.flags), score.review, " ".join(words)]
        write_csv(sys.stdout, [cells])
