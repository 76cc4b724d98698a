import json
from pathlib import Path

import click

from voxtrail_analytics.errors import InputError

_FOLDER = click.argument("folder", type=click.Path(path_type=Path))
_PERSON = click.option(
    "--person",
    metavar="REGEX",
    help="Finds the speaker in a file's name.  [default: all before the first - or _]",
)
_SEED = click.option("--seed", type=click.IntRange(0, 2**31), default=0)


@click.group()
def command() -> None:
    """Run the Open Voice Brain Model on your own recordings, kept in a subfolder per class."""


@command.command()
@click.argument("axis")
@_FOLDER
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--epochs", type=click.IntRange(1, 1000), default=10, show_default=True)
@click.option("--seconds", type=click.FloatRange(0.5, 20), help="Window, if not the paper's.")
@click.option("--poisson-mask", is_flag=True, help="Pass the input through the paper's mask.")
@_PERSON
@_SEED
def pretrain(
    axis: str,
    folder: Path,
    out: Path,
    epochs: int,
    seconds: float | None,
    poisson_mask: bool,
    person: str | None,
    seed: int,
) -> None:
    """Pre-train a ResNet-50 biomarker.

    AXIS is vocal_cords (a wake word), prosody (emotions) or respiratory (coughs); or context,
    uniqueness, inference or salience (the Cookie Theft words).
    """
    from voxtrail_analytics.saliency.ovbm.folders import PERSON, read_folders
    from voxtrail_analytics.saliency.ovbm.tasks import TASKS

    if axis not in TASKS:
        raise InputError(f"There is no network for {axis!r}: use {', '.join(TASKS)}.")
    examples = read_folders(folder, person or PERSON)
    try:
        file = out.open("xb")  # now, and not after hours of training
    except OSError as error:
        raise InputError(f"Cannot create {out}: {error.strerror}.") from error
    try:
        from voxtrail_analytics.saliency.ovbm.pretraining import pretrain

        with file:
            done = pretrain(
                examples, axis, epochs=epochs, seconds=seconds, masked=poisson_mask, seed=seed
            )
            file.write(done.network.to_bytes())
    except BaseException:
        out.unlink()
        raise
    click.echo(
        f"Balanced accuracy {done.balanced_accuracy:.2f} on {done.recordings} recordings of "
        f"{done.speakers} held-out speakers; chance is "
        f"{1 / len(done.network.description.classes):.2f}. Wrote {out}."
    )


@command.command()
@_FOLDER
@click.option("--impaired", required=True, metavar="CLASS", help="The impaired class's subfolder.")
@click.option(
    "--network",
    "paths",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A pre-trained biomarker to plug in. Repeatable.",
)
@click.option("--cookie-theft", is_flag=True, help="The recordings describe that picture.")
@click.option("--json", "as_json", is_flag=True, help="Add each recording's axes and saliency.")
@_PERSON
@_SEED
def run(
    folder: Path,
    impaired: str,
    paths: tuple[Path, ...],
    cookie_theft: bool,
    as_json: bool,
    person: str | None,
    seed: int,
) -> None:
    """Cross-validate OVBM, by speaker, on a corpus."""
    from voxtrail_analytics.longitudinal.sheets import all_sheets
    from voxtrail_analytics.saliency.ovbm.corpus import run_corpus
    from voxtrail_analytics.saliency.ovbm.folders import PERSON, read_folders
    from voxtrail_analytics.speech.settings import SpeechSettings

    examples = read_folders(folder, person or PERSON)

    from voxtrail_analytics.saliency.ovbm.resnet import Network
    from voxtrail_analytics.speech.analyzer import Analyzer

    networks = [Network.load(path) for path in paths]
    analyzer = Analyzer(SpeechSettings.from_environment())
    done = run_corpus(
        examples, impaired, analyzer, networks=networks, cookie_theft=cookie_theft, seed=seed
    )
    for example in done.silent:
        click.echo(f"{example.path} has no usable speech and was left out.", err=True)
    if done.unmarked:
        count = len(done.unmarked)
        click.echo(f"{count} recordings have no timed CHAT file, so all voices count.", err=True)

    evaluation = done.model.evaluation
    if not as_json:
        parts = [evaluation.notice, evaluation.design, *all_sheets(evaluation, [])]
        click.echo("\n\n".join(map(str, parts)))
        return
    recordings = [
        {"file": str(example.path), "class": example.label, **reading.model_dump(mode="json")}
        for example, reading in done.readings.items()
    ]
    report = {
        "notice": evaluation.notice,
        "results": [row.flat() for row in evaluation.results],
        "activation": done.model.activation.model_dump(mode="json"),
        "recordings": recordings,
    }
    click.echo(json.dumps(report, indent=2))
