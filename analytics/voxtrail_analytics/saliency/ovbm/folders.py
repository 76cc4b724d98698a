"""A researcher's recordings, laid out with a subfolder for each class."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import SUFFIXES, probe

# Right for ADReSS (S001), Pitt (001-0) and LibriSpeech (1688-142285-0000).
PERSON = r"^[^-_ ]+"
MAX_FILES = 500_000
_HIDDEN = (".", "__MACOSX")


@dataclass(frozen=True)
class Example:
    path: Path
    label: str
    person: str


def read_folders(folder: Path, person: str = PERSON) -> list[Example]:
    """Every recording, checked now so that none fails hours into a run.

    `person` finds the speaker in a file's name, to keep their recordings on one side of a split.
    """
    examples = [
        Example(folder / file, file.parts[0], person_in(file, person))
        for file in files_under(folder)
        if file.parent.parts and file.suffix.lower() in SUFFIXES
    ]
    for example in examples:
        probe(example.path)
    if len({example.label for example in examples}) < 2:
        raise InputError(f"{folder} needs two or more subfolders of recordings, one a class.")
    return examples


def files_under(folder: Path) -> list[Path]:
    """Relative to the folder, through links, and without what a system or an archiver hid there."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    files: list[Path] = []
    seen = set()
    for place, folders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        seen.add(Path(place).resolve())
        folders[:] = [
            name
            for name in folders
            if not name.startswith(_HIDDEN) and Path(place, name).resolve() not in seen
        ]
        files += (Path(place, n).relative_to(folder) for n in names if not n.startswith(_HIDDEN))
        if len(files) > MAX_FILES:
            raise InputError(f"{folder} holds over {MAX_FILES:,} files.")
    return sorted(files)


def person_in(file: Path, pattern: str) -> str:
    try:
        found = re.search(pattern, file.stem)
    except re.error as error:
        raise InputError(f"The pattern for a person is not valid: {error}.") from None
    if not (found and found.group()):
        raise InputError(f"The pattern {pattern} finds no person in the name {file.name}.")
    return found.group().casefold()


def _unreadable(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")
