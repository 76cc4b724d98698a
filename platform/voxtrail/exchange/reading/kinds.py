"""The four kinds of import, behind one function."""

from collections.abc import Sequence
from pathlib import PurePath

from voxtrail.exchange.reading import chat, labels, manifest, roster
from voxtrail.exchange.reading.files import CHAT, TABLES, Files
from voxtrail.exchange.reading.types import Field, Options, Problem, Reading
from voxtrail_analytics.battery.definition import Battery, default_battery


def suffixes(kind: str) -> set[str]:
    """Of the files to read, where a folder or an archive holds others too."""
    if kind == "chat":
        return CHAT
    return TABLES - {".txt"} if kind == "sessions" else TABLES


def read(
    kind: str,
    files: Files,
    paths: Sequence[PurePath],
    options: Options,
    *,
    battery: Battery | None = None,
    variables: Sequence[Field] = (),
) -> Reading:
    if kind == "participants":
        reading = roster.read(files, paths, options, variables)
    elif kind == "labels":
        reading = labels.read(files, paths, options)
    else:
        reader = {"sessions": manifest.read, "chat": chat.read}[kind]
        reading = reader(files, paths, options, battery or default_battery())
    if reading.sound and not reading.entries:
        reading.problems.append(Problem(f"There are no {kind} under the header.", paths[0].name))
    if unused := [header for header in reading.headers if header not in reading.mapping.values()]:
        more = f" and {len(unused) - 8} more" if len(unused) > 8 else ""
        reading.note(f"Columns not used: {', '.join(unused[:8])}{more}.")
    return reading
