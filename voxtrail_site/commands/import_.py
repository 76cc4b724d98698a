import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxtrail_analytics.errors import InputError

if TYPE_CHECKING:
    from voxtrail.exchange.reading.types import Options, Reading

PROBLEMS_SHOWN = 50


@click.command()
@click.argument("kind", type=click.Choice(["participants", "labels", "sessions", "chat"]))
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--study", metavar="CODE", help="The study to import into.")
@click.option("--dry-run", is_flag=True, help="Store nothing, and print what was understood.")
@click.option(
    "--column",
    "columns",
    metavar="FIELD=HEADER",
    multiple=True,
    help="The column that holds a field; FIELD= for none. Repeatable.",
)
@click.option(
    "--value",
    "values",
    metavar="FIELD:CODE=MEANING",
    multiple=True,
    help="What a code stands for, as in sex:1=male. Repeatable.",
)
@click.option("--day-first/--month-first", default=None, help="How to read 03/04/1950.")
@click.option("--code", default="", help="CHAT: the participant, if not in the file's name.")
@click.option("--date", default="", metavar="YYYY-MM-DD", help="CHAT: in place of @Date.")
@click.option("--form", default="", help="CHAT: the battery's form.")
@click.option("--item", type=click.IntRange(1), help="CHAT: the item that a whole file answers.")
@click.option("--speaker", default="", help="CHAT: the participant's speaker code.")
def command(
    kind: str, paths: tuple[Path, ...], study: str | None, dry_run: bool, **given: Any
) -> None:
    """Bring in a roster, labels, a manifest of earlier sessions, or CHAT files: all or nothing."""
    from voxtrail.exchange.reading import kinds
    from voxtrail.exchange.reading.files import Disk
    from voxtrail_analytics.tables import write_csv

    if not (study or dry_run):
        raise InputError("Name the study with --study, or look first with --dry-run.")
    files, options, plan = Disk(), _options(**given), None
    found = files.expand(list(paths), kinds.suffixes(kind))
    if study:
        from voxtrail_site.bootstrap import open_study

        target = open_study(study)
        from voxtrail.exchange.imports.run import apply_import, plan_import
        from voxtrail.studies.gate import OPERATOR

        reading, plan = plan_import(
            by=OPERATOR, study=target, kind=kind, files=files, paths=found, options=options
        )
    else:
        reading = kinds.read(kind, files, found, options)
    _stop_unless_sound(reading)
    for note in reading.notes:
        click.echo(note, err=True)
    if dry_run or plan is None:
        write_csv(sys.stdout, [reading.columns, *reading.rows()])
        return
    apply_import(by=OPERATOR, kind=kind, plan=plan)
    click.echo("Added {add:,}, changed {change:,}, already there {same:,}.".format(**plan.counts))


def _options(
    columns: tuple[str, ...], values: tuple[str, ...], day_first: bool | None, **chat: Any
) -> "Options":
    from voxtrail.exchange.reading.types import Options

    options = Options(day_first={} if day_first is None else {"": day_first}, **chat)
    for text in columns:
        field, equals, header = text.partition("=")
        if not equals:
            raise InputError("Write --column as FIELD=HEADER, as in birth_date=Geburtsdatum.")
        options.columns[field] = header
    for text in values:
        field, _, rest = text.partition(":")
        code, equals, meaning = rest.rpartition("=")
        if not equals:
            raise InputError("Write --value as FIELD:CODE=MEANING, as in sex:1=male.")
        options.values.setdefault(field, {})[code] = meaning
    return options


def _stop_unless_sound(reading: "Reading") -> None:
    lines = [str(p) for p in sorted(reading.problems, key=lambda p: (p.file, p.row or 0))]
    for question in dict.fromkeys(reading.questions):
        place = (
            f"{question.file}, row {question.row}, column {question.column!r}: {question.example!r}"
        )
        lines.append(
            f"{place} is not one of {', '.join(question.choices)}. "
            f"Say which with --value '{question.field}:{question.example}=MEANING'."
            if question.choices
            else f"{place} could be day-first or month-first. Give --day-first or --month-first."
        )
    if len(lines) > PROBLEMS_SHOWN:
        lines[PROBLEMS_SHOWN:] = [f"... and {len(lines) - PROBLEMS_SHOWN:,} more."]
    if lines:
        raise InputError("\n".join(lines))
