from pathlib import Path

import click

from voxtrail_analytics.errors import InputError


@click.group()
def command() -> None:
    """Pre-train the Open Voice Brain Model's biomarkers. `voxtrail methods` runs the model."""


@command.command()
@click.argument("axis")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--epochs", type=click.IntRange(1, 1000), default=10, show_default=True)
@click.option("--seconds", type=click.FloatRange(0.5, 20), help="Window, if not the paper's.")
@click.option("--poisson-mask", is_flag=True, help="Pass the input through the paper's mask.")
@click.option(
    "--person",
    metavar="REGEX",
    help="Finds the speaker in a file's name.  [default: all before the first - or _]",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0)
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
