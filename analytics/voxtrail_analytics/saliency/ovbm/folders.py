"""A researcher's recordings, laid out with a subfolder for each class."""

import re
from dataclasses import dataclass
from pathlib import Path

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import SUFFIXES, probe

# Right for ADReSS (S001), Pitt (001-0) and LibriSpeech (1688-142285-0000).
PERSON = r"^[^-_ ]+"


@dataclass(frozen=True)
class Example:
    path: Path
    label: str
    person: str


def read_folders(folder: Path, person: str = PERSON) -> list[Example]:
    """Every recording, checked now so that none fails hours into a run.

    `person` finds the speaker in a file's name, to keep their recordings on one side of a split.
    """
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    try:
        pattern = re.compile(person)
    except re.error as error:
        raise InputError(f"The pattern for a person is not valid: {error}.") from None
    examples = []
    for path in sorted(folder.glob("*/**/*")):
        parts = path.relative_to(folder).parts
        hidden = any(part.startswith((".", "__MACOSX")) for part in parts)
        if hidden or path.suffix.lower() not in SUFFIXES:
            continue
        if not (found := pattern.search(path.stem)):
            raise InputError(f"The pattern {person} finds no person in the name {path.name}.")
        probe(path)
        examples.append(Example(path, parts[0], found.group().casefold()))
    if len({example.label for example in examples}) < 2:
        raise InputError(f"{folder} needs two or more subfolders of recordings, one a class.")
    return examples
