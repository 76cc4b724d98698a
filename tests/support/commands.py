"""Every command, and input for them of any size."""

import random
from datetime import date, timedelta

import click

from voxtrail_site.cli import main

CHAT = "@UTF8\n@Begin\n@Participants:\tPAR Participant\n{}@End\n"
WORDS = "the boy girl mother takes dries falls a cookie dish stool water window and is um".split()  # noqa: SIM905


def command_names(group=main, above=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from command_names(command, (*above, name))
        else:
            yield " ".join([*above, name])


def write_table(path, header, rows):
    path.write_text("\n".join([header, *rows]) + "\n")
    return path


def roster(folder, people):
    rows = (f"R{n:05},Ada,1950-03-25,2024-03-05,UTC,yes,yes" for n in range(people))
    header = "ID,First name,DOB,Enrolled,Time zone,Consent transcripts,Consent audio"
    return write_table(folder / "roster.csv", header, rows)


def labels(folder, people):
    rows = (f"R{n:05},2024-03-05,{20 + n % 10}" for n in range(people))
    return write_table(folder / "labels.csv", "ID,Date,MoCA", rows)


def manifest(folder, people):
    day = date(2024, 3, 5) + timedelta(days=1)
    rows = (f"R{n:05},{day},A,7,93 86 79" for n in range(people))
    return write_table(folder / "manifest.csv", "code,date,form,item,transcript", rows)


def transcripts(folder, answers):
    rows = (f"16,cat dog {'horse ' * (n % 20)}" for n in range(answers))
    return write_table(folder / "answers.csv", "item,transcript", rows)


def corpus(folder, people):
    """CHAT files in a subfolder for each class."""
    chance = random.Random(0)
    for n in range(people):
        lines = (f"*PAR:\t{' '.join(chance.choices(WORDS, k=8))} .\n" for _ in range(10))
        path = folder / "corpus" / ("cc", "cd")[n % 2] / f"R{n:05}.cha"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(CHAT.format("".join(lines)))
    return folder / "corpus"
