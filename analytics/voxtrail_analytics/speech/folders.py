"""A session as a folder of recordings, each named by its item."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePath

from voxtrail_analytics.battery.definition import Battery, Item
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import SUFFIXES

# 07, 7, item07, Q7 or "07 sevens"; 05-2 and 05_part2 are the second part of item 5.
_NAME = re.compile(r"(?:item|q)?[-_ ]?(\d+)(?:[-_. ](?:part|p)?[-_ ]?(\d+))?(?:[-_ ][^\d]*)?", re.I)


@dataclass(frozen=True)
class AnswerFile:
    path: Path
    item: Item
    part: int | None


def answer_files(folder: Path, battery: Battery) -> list[AnswerFile]:
    """In the battery's order. Files that are not recordings are passed over."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    files = [
        answer_file(path, battery)
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")
    ]
    if not files:
        raise InputError(f"{folder} holds no recording named by its item, such as 07.wav.")
    files.sort(key=lambda file: (battery.items.index(file.item), file.part or 0))
    _check_distinct(files)
    return files


def item_and_part(path: PurePath) -> tuple[int, int | None]:
    if not (match := _NAME.fullmatch(path.stem.strip())):
        raise InputError(f"{path} is not named by its item, as in 07.wav, or 05-2.wav for a part.")
    return int(match[1]), int(match[2]) if match[2] else None


def answer_file(path: Path, battery: Battery) -> AnswerFile:
    number, part = item_and_part(path)
    try:
        item = battery.item(number)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if part is not None and not 1 <= part <= battery.part_count(item.number):
        raise InputError(f"{path}: item {item.number} has no part {part}.")
    return AnswerFile(path, item, part)


def _check_distinct(files: Sequence[AnswerFile]) -> None:
    for one, other in pairwise(files):
        if one.item == other.item and one.part in (None, other.part):
            raise InputError(f"{one.path} and {other.path.name} are the same answer. Keep one.")
