import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxtrail_analytics.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from voxtrail_analytics.longitudinal.panel import Schema

CLASSIFIERS = ("DT", "SVM", "RF", "NN")


def _names(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]


@click.command()
@click.argument("table", required=False, type=click.Path(path_type=Path))
@click.option("--study", metavar="CODE", help="A study of this installation, in place of TABLE.")
@click.option("--id", "person", metavar="COL", help="Who the row is about.")
@click.option("--time", metavar="COL", help="When: numbers in any unit, or dates.")
@click.option("--score", metavar="COL", help="A total such as the MoCA; lower is worse.")
@click.option("--cutoff", type=float, help="A score under this is impaired.  [default: 26]")
@click.option("--label", metavar="COL", help="A diagnosis (1/0, MCI/HC), in place of --score.")
@click.option("--impaired", metavar="A,B", help="The labels that mean impaired, if other words.")
@click.option(
    "--features",
    metavar="A,B",
    help="Columns, or patterns such as 'item_*'. For a study: feature sets to add to its scores.",
)
@click.option(
    "--group",
    "groups",
    metavar="NAME=A,B",
    multiple=True,
    help="Columns that form one vector, such as 'acoustic=w2v_*'. Repeatable.",
)
@click.option("--age", metavar="COL", help="For the baseline and subgroups, as are the next three.")
@click.option("--sex", metavar="COL")
@click.option("--education", metavar="COL")
@click.option("--channel", metavar="COL", help="Sessions are compared only within a channel.")
@click.option("--folds", type=click.IntRange(2, 100), default=10, show_default=True)
@click.option(
    "--repeats",
    type=click.IntRange(1, 100),
    help="Seeds to average.  [default: 5, or 1 with --paper]",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0)
@click.option(
    "--paper", is_flag=True, help="Add the paper's Tables III, V, VI and VIII. Takes minutes."
)
@click.option("--classifiers", metavar="DT,SVM,RF,NN", help="Only these of the paper's.")
@click.option("--class-weighted", is_flag=True, help="Weight the paper's classifiers by class.")
@click.option("--leakage", is_flag=True, help="Add the paper's tables with folds that mix people.")
@click.option(
    "--jobs", type=click.IntRange(1, 64), default=1, help="Processes for the paper's classifiers."
)
@click.option(
    "--report", type=click.Path(dir_okay=False, path_type=Path), help="Write an HTML report."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print a list with a row for each task and method."
)
def command(
    table: Path | None,
    study: str | None,
    folds: int,
    repeats: int | None,
    seed: int,
    paper: bool,
    classifiers: str | None,
    class_weighted: bool,
    leakage: bool,
    jobs: int,
    report: Path | None,
    as_json: bool,
    **columns: Any,
) -> None:
    """Cross-validate detection and change, by person, on a table with a row per session."""
    from voxtrail_analytics.longitudinal.sheets import all_sheets
    from voxtrail_analytics.longitudinal.training import evaluate

    chosen = list(dict.fromkeys(_names(classifiers and classifiers.upper()))) or list(CLASSIFIERS)
    if not set(chosen) <= set(CLASSIFIERS):
        raise InputError(f"--classifiers takes any of {', '.join(CLASSIFIERS)}.")
    if not math.isfinite(columns["cutoff"] or 0):
        raise InputError("--cutoff must be a number.")
    if report and (not report.parent.is_dir() or (table and report.resolve() == table.resolve())):
        raise InputError(f"Cannot write the report to {report}.")
    if table and not study:
        (frame, schema), simulated = _from_table(table, **columns), False
    elif study and not table:
        frame, schema, simulated = _from_study(study, **columns)
    else:
        raise InputError("Give either a TABLE or --study CODE.")

    paper = paper or leakage or class_weighted or bool(classifiers)
    repeats = repeats or (1 if paper else 5)
    split: dict[str, Any] = {"folds": folds, "repeats": repeats, "seed": seed}
    evaluation = evaluate(frame, schema, simulated=simulated, **split)
    cells = []
    if paper:
        from voxtrail_analytics.longitudinal.paper import replicate

        options: dict[str, Any] = {"weighted": class_weighted, "leakage": leakage, "jobs": jobs}
        cells = replicate(frame, schema, classifiers=chosen, **options, **split)

    if as_json:
        rows = [{**row.flat(), "simulated": simulated} for row in (*evaluation.results, *cells)]
        click.echo(json.dumps(rows, indent=2))
    else:
        parts = [evaluation.notice, evaluation.design, *all_sheets(evaluation, cells)]
        click.echo("\n\n".join(map(str, parts)))
    if report:
        from voxtrail_analytics.longitudinal.report import render_report

        try:
            page = render_report(evaluation, cells, source=table.name if table else str(study))
            report.write_text(page, encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write the report to {report}: {error.strerror}.") from error


def _from_table(
    table: Path,
    *,
    person: str | None,
    time: str | None,
    score: str | None,
    label: str | None,
    impaired: str | None,
    cutoff: float | None,
    features: str | None,
    groups: tuple[str, ...],
    **demographics: str | None,
) -> tuple["DataFrame", "Schema"]:
    from voxtrail_analytics.longitudinal.table import Columns, read_frame

    if not (person and time and (score or label) and (features or groups)):
        raise InputError("A table needs --id, --time, --score or --label, and --features.")
    blocks: dict[str, list[str]] = {}
    for name, _, members in (group.partition("=") for group in groups):
        if not (name and _names(members)) or name in ("features", "fused"):
            raise InputError("Write --group as NAME=A,B, with a name other than features or fused.")
        blocks.setdefault(name, []).extend(_names(members))
    columns = Columns(
        person=person,
        time=time,
        score=score,
        label=label,
        impaired=_names(impaired),
        features=_names(features),
        blocks=blocks,
        demographics=demographics,
    )
    frame, schema = read_frame(table, columns, 26 if cutoff is None else cutoff)
    if left_out := frame.attrs["without_consent"]:
        click.echo(f"Rows left out, without consent to training (may_train): {left_out}", err=True)
    return frame, schema


def _from_study(
    code: str, *, features: str | None, cutoff: float | None, **of_tables: Any
) -> tuple["DataFrame", "Schema", bool]:
    from voxtrail_site.bootstrap import open_installation

    if any(of_tables.values()):
        raise InputError("A study names its own columns: only --features and --cutoff apply.")
    open_installation()
    from voxtrail.results.frames import study_frame
    from voxtrail.studies import gate

    if not (study := gate.studies(gate.OPERATOR).filter(code=code).first()):
        raise InputError(f"There is no study with the code {code!r}.")
    frame, schema = study_frame(study, _names(features))
    if absent := set(_names(features)) - set(schema.blocks):
        raise InputError(f"No session of this study has the feature set {min(absent)!r}.")
    if cutoff is not None:
        schema = schema.model_copy(update={"cutoff": cutoff})
    return frame, schema, study.simulated
