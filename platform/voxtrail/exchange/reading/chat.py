"""CHAT transcripts as sessions: the participant's words and sound, item by item."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time
from functools import partial
from pathlib import PurePath

import numpy as np

from voxtrail.exchange.reading.files import SOUNDS, Files, has_suffix
from voxtrail.exchange.reading.types import Entry, Options, Piece, Problem, Reading
from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.chat import Transcript, Utterance, read_chat, spans
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech import audio
from voxtrail_analytics.tables import header_key

COLUMNS = ("file", "words", "utterances", "speaker", "code", "date", "form", "items", "media")

_GEM = re.compile(r"(?:item|question|q)?[ _]*(\d{1,3})(?:[ _.,]+(?:part *)?(\d{1,2}))?", re.I)
_FORM = re.compile(r"form:? +(\S+)", re.I)
_OVERRUN = 2.0  # seconds by which a transcriber's last mark may pass the end of the media

Place = tuple[int, int | None]  # an item, and perhaps one of its parts


class Cutter:
    """Cuts answers out of whole recordings, of which it keeps the latest decoded."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._latest: tuple[PurePath, audio.Samples] | None = None

    def cut(self, media: PurePath, times: list[tuple[float, float]]) -> bytes:
        if self._latest is None or self._latest[0] != media:
            self._latest = media, audio.decode(self.files.read(media), name=media.name)
        samples = self._latest[1]
        kept = [
            samples[round(start * audio.RATE) : round(end * audio.RATE)] for start, end in times
        ]
        return audio.to_wav(np.concatenate(kept))


def read(files: Files, paths: Sequence[PurePath], options: Options, battery: Battery) -> Reading:
    """Any valid file reads. What a session still needs is asked for when it is to be stored."""
    reading, cutter = Reading(COLUMNS), Cutter(files)
    try:
        given = date.fromisoformat(options.date) if options.date else None
    except ValueError:
        raise InputError(f"{options.date!r} is not a date such as 2024-03-28.") from None
    for path in paths:
        try:
            transcript = read_chat(files.read(path), name=path.name, speaker=options.speaker)
            pieces = pieces_of(transcript, path, cutter, battery, options.item, reading)
        except InputError as error:
            reading.problems.append(Problem(str(error)))
            continue
        day = given or transcript.recorded_on
        forms = (match[1] for line in transcript.comments if (match := _FORM.fullmatch(line)))
        values = {
            "file": str(path),
            "words": transcript.word_count,
            "utterances": len(transcript.utterances),
            "speaker": transcript.speaker,
            "guessed": transcript.guessed,
            "code": options.code or path.stem,
            "date": day,
            "started_at": day and datetime.combine(day, time()),
            "form": options.form or next(forms, ""),
            "items": sorted({piece.item for piece in pieces}),
            "media": next((piece.name for piece in pieces if piece.sound), ""),
        }
        reading.entries.append(Entry(values, path.name, pieces=pieces))
    return reading


def pieces_of(
    transcript: Transcript,
    path: PurePath,
    cutter: Cutter,
    battery: Battery,
    item: int | None,
    reading: Reading,
) -> list[Piece]:
    """By the gems that name an item, or all as one answer if an `item` is given."""
    answers: dict[Place, list[Utterance]] = defaultdict(list)
    for utterance in transcript.utterances:
        if place := (item, None) if item else _place(utterance.gem, battery):
            answers[place].append(utterance)
    if answers and sum(map(len, answers.values())) < len(transcript.utterances):
        reading.note("Speech outside the gems that name an item is left out.")
    media = _media(transcript, path, cutter.files) if answers else None
    pieces = []
    for (number, part), utterances in answers.items():
        text = " ".join(word for utterance in utterances for word in utterance.words)
        times = spans(utterances)
        if media and not times:
            reading.note("Sound is kept only where time marks set the participant's speech apart.")
        if media and times:
            pieces.append(Piece(number, part, text, partial(cutter.cut, media, times), media.name))
        else:
            pieces.append(Piece(number, part, text))
    return pieces


def _place(gem: str, battery: Battery) -> Place | None:
    if match := _GEM.fullmatch(gem):
        return int(match[1]), int(match[2]) if match[2] else None
    for item in battery.items:
        if header_key(gem) in (header_key(item.key), header_key(item.title)):
            return item.number, None
    return None


def _media(transcript: Transcript, path: PurePath, files: Files) -> PurePath | None:
    names = {path.stem, transcript.media}
    found = [p for p in files.within(path.parent) if p.stem in names and has_suffix(p, SOUNDS)]
    if not found:
        return None
    media = min(found, key=lambda each: each.stem != transcript.media)
    seconds = audio.probe(files.read(media), name=media.name)
    last = max((end for _, end in spans(transcript.utterances)), default=0)
    if last > seconds + _OVERRUN:
        raise InputError(
            f"{path.name} has speech at {last:.0f} s, but {media.name} lasts {seconds:.0f} s."
        )
    return media
