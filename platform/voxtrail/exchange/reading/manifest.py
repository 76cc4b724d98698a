"""A table of earlier sessions, each with its transcripts and the names of its files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import time
from functools import partial
from pathlib import PurePath

from voxtrail.exchange.reading.chat import Cutter, pieces_of
from voxtrail.exchange.reading.fields import (
    CODE,
    CONSENT,
    CONSENT_CHOICES,
    TIMEZONE,
    YES_NO,
    consent_choices,
)
from voxtrail.exchange.reading.files import CHAT, SOUNDS, Files, beside, has_suffix
from voxtrail.exchange.reading.sheets import read_entries
from voxtrail.exchange.reading.types import Entry, Field, Options, Piece, Reading, Type
from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.chat import read_chat
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.audio import probe
from voxtrail_analytics.speech.folders import item_and_part
from voxtrail_analytics.text import decode_text

_USABLE = SOUNDS | CHAT | {".txt"}


def _consent(text: str) -> tuple[str, ...]:
    """A list of choices. A plain yes covers keeping the session, but not training or sharing."""
    words = set(re.findall(r"\w+", text.lower())) - {"and"}
    for answer, choices in (("yes", ("transcripts", "audio")), ("no", ())):
        if len(words) == 1 and words <= {answer, *YES_NO[answer].split(", ")}:
            return choices
    if words == {"all"}:
        return CONSENT_CHOICES
    named = {"transcripts" if word == "transcript" else word for word in words}
    if not named or not named <= set(CONSENT_CHOICES):
        raise ValueError(text)
    # A recording is transcribed, so agreeing to the one is agreeing to the other.
    return tuple(named | {"transcripts"} if "audio" in named else named)


FIELDS = (
    CODE,
    Field(
        "started_at",
        "Session date",
        "date, date_time, recorded_at, recorded_on, recording_date, answered_at, visit_date",
        Type.MOMENT,
        required=True,
    ),
    Field("form", "Form", "battery_form"),
    TIMEZONE,
    Field("files", "Files", "file, folder, directory, path, file_name, audio_file, recording"),
    Field("item", "Item", "question, item_number", Type.WHOLE, limits=(1, 999)),
    Field("part", "Part", "", Type.WHOLE, limits=(1, 99)),
    Field("transcript", "Transcript", "text, answer, response"),
    Field(
        "consent",
        "Consent, as a list",
        parse=_consent,
        wanted="yes, no or a list from transcripts, audio, training and sharing",
    ),
    *CONSENT,
)
COLUMNS = ("code", "date", "form", "timezone", "items", "transcripts", "recordings", "consent")


def read(files: Files, paths: Sequence[PurePath], options: Options, battery: Battery) -> Reading:
    """Rows with the same code and date are one session."""
    reading, cutter = Reading(COLUMNS, FIELDS), Cutter(files)
    rows = list(read_entries(files, paths, reading, options))
    if not reading.sound:
        return reading
    entries = []
    for manifest, entry in rows:
        if "started_at" not in entry.values:
            reading.problems.append(entry.problem("started_at", "The date is missing."))
            continue
        if (agreed := entry.values.pop("consent", None)) is not None:
            stated = {f"consent_{c}": "yes" if c in agreed else "no" for c in CONSENT_CHOICES}
            entry.values = stated | entry.values
        try:
            entry.pieces = list(_pieces(entry, manifest, cutter, battery, options, reading))
        except InputError as error:
            reading.problems.append(entry.problem("files", str(error)))
        entry.values["day"] = entry.values["started_at"].date()
        entries.append(entry)

    sessions: dict[tuple[str, object], Entry] = {}
    for entry in entries:
        first = sessions.setdefault((entry.values["code"], entry.values["day"]), entry)
        if first is not entry:  # each answer's row may have a time of its own
            first.pieces += entry.pieces
            entry.values.pop("started_at")
    reading.entries = reading.merge(entries, "code", "day")
    unread = bool(reading.problems)
    for entry in reading.entries:
        if not unread and not entry.pieces:
            reading.problems.append(entry.problem("", "The session has no transcript and no file."))
        moment = entry.values["started_at"]
        entry.values |= {
            "date": moment.date() if moment.time() == time() else moment,
            "items": len({piece.item for piece in entry.pieces}),
            "transcripts": sum(bool(piece.text) for piece in entry.pieces),
            "recordings": sum(bool(piece.sound) for piece in entry.pieces),
            "consent": [name for name, agreed in consent_choices(entry).items() if agreed],
        }
    return reading


def _pieces(
    entry: Entry,
    manifest: PurePath,
    cutter: Cutter,
    battery: Battery,
    options: Options,
    reading: Reading,
) -> Iterator[Piece]:
    names, item, part, text = (
        entry.values.pop(name, None) for name in ("files", "item", "part", "transcript")
    )
    if text and not item:
        raise InputError("A transcript needs its item.")
    if not (names or item):
        raise InputError("The row names no file and has no transcript.")
    if text:
        yield Piece(item, part, text)
    files = cutter.files
    for path in _paths(files, manifest, names or ""):
        if has_suffix(path, CHAT):
            transcript = read_chat(files.read(path), name=path.name, speaker=options.speaker)
            if transcript.guessed:
                raise InputError(f"{path.name} does not say which speaker is the participant.")
            pieces = pieces_of(transcript, path, cutter, battery, item, reading)
            if not pieces:
                raise InputError(
                    f"{path.name} has no participant speech in a gem such as 'item 7'."
                )
            yield from pieces
            continue
        piece = Piece(item, part) if item else _named(path)
        data = files.read(path)
        if has_suffix(path, SOUNDS):
            probe(data, name=path.name)
            yield replace(piece, sound=partial(files.read, path), name=path.name)
        elif has_suffix(path, {".txt"}) and (said := decode_text(data)) is not None:
            yield replace(piece, text=" ".join(said.split()))
        else:
            raise InputError(f"{path.name} is not a recording, a .txt file or a .cha file.")


def _paths(files: Files, manifest: PurePath, names: str) -> Iterator[PurePath]:
    for name in filter(None, map(str.strip, re.split(r"[;|\n]", names))):
        path = beside(manifest, name)
        if files.is_file(path):
            yield path
            continue
        inside = [each for each in files.within(path) if has_suffix(each, _USABLE)]
        if not inside:
            raise InputError(f"There is no file, or folder of recordings, called {name!r}.")
        # A recording that belongs to a CHAT file is cut by it.
        yield from [each for each in inside if has_suffix(each, CHAT)] or inside


def _named(path: PurePath) -> Piece:
    return Piece(*item_and_part(PurePath(path.name)))
