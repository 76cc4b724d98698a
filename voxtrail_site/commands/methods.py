import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.registry import CONTROLS, METHODS, find
from voxtrail_site.home import home_path

if TYPE_CHECKING:
    from voxtrail_analytics.methods.comparison import Comparison
    from voxtrail_analytics.methods.corpus import Corpus
    from voxtrail_analytics.methods.runs import Design

_OPTIONS = [
    click.argument("corpus", type=click.Path(path_type=Path)),
    click.option("--folds", type=click.IntRange(2, 1000), default=10, show_default=True),
    click.option("--repeats", type=click.IntRange(1, 100), default=1, help="Deal the folds again."),
    click.option("--seed", type=click.IntRange(0, 2**31), default=0),
    click.option(
        "--task",
        type=click.Choice(["state", "change"]),
        default="state",
        help="Impaired or not at a visit (the default), or the change between two visits.",
    ),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="A setting, as `voxtrail methods show NAME` lists them. Repeatable.",
    ),
    click.option(
        "--augment",
        multiple=True,
        metavar="KIND",
        help="Add altered copies to the training folds; see `voxtrail methods show augment`.",
    ),
    click.option(
        "--impaired",
        multiple=True,
        metavar="CLASS",
        help="A class that counts as impaired, if its name does not tell. Repeatable.",
    ),
    click.option(
        "--only", multiple=True, metavar="FOLDER", help="Read only this subfolder, such as train."
    ),
    click.option(
        "--person",
        default="",
        metavar="REGEX",
        help="Finds the person in a file's name.  [default: its start, as 001 in 001-2.cha]",
    ),
    click.option(
        "--all-voices",
        is_flag=True,
        help="Use a recording whole if no time marks can cut the investigator out.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
]


def _options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@click.group()
def command() -> None:
    """Run and compare published methods on a corpus, or on a study's CHAT export.

    A corpus is a folder of CHAT files, with any recordings beside them, in a subfolder for each
    class. ADReSS and Pitt are read as they come.
    """


@command.command("list")
def list_() -> None:
    """List the methods and the controls."""
    for method in (METHODS | CONTROLS).values():
        click.echo(f"{method.name:<16}{method.reads:<9}{method.summary}")


@command.command()
@click.argument("name")
def show(name: str) -> None:
    """List a method's settings and their defaults. NAME may be `augment`."""
    if name == "augment":
        from voxtrail_analytics.methods.augment import NAMES, AugmentSettings

        click.echo(f"--augment {' | '.join(NAMES)}")
    defaults = AugmentSettings() if name == "augment" else find(name).load().defaults
    for line in defaults.describe():
        click.echo("augment." * (name == "augment") + line)


@command.command()
@click.argument("name")
@_options
def run(name: str, as_json: bool, **options: Any) -> None:
    """Cross-validate one method, by person. A run that was interrupted carries on."""
    find(name)
    corpus, settings, design = _prepare(**options)
    from voxtrail_analytics.methods.comparison import evaluate
    from voxtrail_analytics.methods.runs import Run

    _print(evaluate(corpus, [Run(name, settings, design)]), as_json)


@command.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@_options
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="voxtrail-comparison.html",
    show_default=True,
    help="The page with the plot and the table.",
)
def compare(names: tuple[str, ...], plot: Path, as_json: bool, **options: Any) -> None:
    """Compare methods and controls on the same folds. Without names, all that can run.

    A name may carry settings of its own, as in ad-gnn:graph=dynamic,gnn=none.
    """
    wanted = {}
    for title in names:
        name, _, own = title.partition(":")
        pairs = re.split(r",(?=[\w.-]+=)", own) if own else []
        wanted[title] = (find(name).name, _settings(pairs))
    if plot.suffix.lower() not in (".html", ".htm") or not plot.parent.is_dir():
        raise InputError(f"--plot needs an .html file in a folder that exists, not {plot}.")
    corpus, shared, design = _prepare(**options)
    from voxtrail_analytics.methods import comparison, report

    done = comparison.compare(corpus, wanted, shared, design)
    _print(done, as_json)
    try:
        plot.write_text(report.as_page(done), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {plot}: {error.strerror}.") from error
    click.echo(f"Wrote {plot}.", err=True)


@command.command()
def clear() -> None:
    """Delete the features and finished folds that runs have kept."""
    files = list(_cache_folder().glob("*"))
    for file in files:
        file.unlink(missing_ok=True)
    click.echo(f"Deleted {len(files):,} files from {_cache_folder()}.", err=True)


def _cache_folder() -> Path:
    return home_path() / "methods-cache"


def _prepare(
    *,
    corpus: Path,
    settings: tuple[str, ...],
    augment: tuple[str, ...],
    impaired: tuple[str, ...],
    only: tuple[str, ...],
    person: str,
    all_voices: bool,
    **design: Any,
) -> tuple["Corpus", dict[str, str], "Design"]:
    from voxtrail_analytics.methods.cache import Cache
    from voxtrail_analytics.methods.reading import read_corpus
    from voxtrail_analytics.methods.runs import Design

    given = _settings(settings) | ({"augment": ",".join(augment)} if augment else {})
    read = read_corpus(corpus, impaired=impaired, only=only, person=person, all_voices=all_voices)
    return read, given, Design(cache=Cache(_cache_folder()), **design)


def _settings(pairs: Iterable[str]) -> dict[str, str]:
    found = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"A setting is written KEY=VALUE, not {pair!r}.")
        found[key.strip().replace("-", "_")] = value
    return found


def _print(done: "Comparison", as_json: bool) -> None:
    from voxtrail_analytics.methods import report

    if resumed := sum(held.resumed for outcome in done.outcomes for held in outcome.repeats):
        click.echo(f"Folds taken from an earlier run: {resumed}.", err=True)
    click.echo(json.dumps(report.as_json(done), indent=2) if as_json else report.as_text(done))
