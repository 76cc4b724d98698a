"""Runs each harness in a process of its own, since libFuzzer ends the one that it runs in."""

import re
import subprocess
import sys
from pathlib import Path

import click

from fuzz import HARNESSES


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(HARNESSES))
@click.option("--seconds", type=click.IntRange(1), default=90, show_default=True, help="For each.")
@click.option(
    "--folder",
    type=click.Path(path_type=Path),
    default=".fuzz",
    show_default=True,
    help="Keeps the findings, and the corpus for the next run.",
)
def main(names: tuple[str, ...], seconds: int, folder: Path) -> None:
    failed = False
    for name in names or HARNESSES:
        command = [sys.executable, "-m", "fuzz.engine", name, str(folder / name), str(seconds)]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
        executions = re.search(r"number_of_executed_units: *(\d+)", run.stderr)
        findings = sorted((folder / name / "findings").glob("*.txt"))
        if run.returncode or not executions:
            click.echo(f"{name} stopped early:\n{run.stderr[-3000:]}")
        else:
            click.echo(f"{name:<10} {int(executions[1]):>10,} inputs {len(findings):>3} findings")
        for finding in findings:
            click.echo(f"  {finding}")
        failed |= bool(findings or run.returncode)
    sys.exit(failed)


main()
