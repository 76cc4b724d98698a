"""A recorder's pieces, joined into sound that can be read by the server's clock."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, takewhile

from voxtrail.interviews.models import Piece
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.activity import find_speech
from voxtrail_analytics.speech.audio import RATE, Samples, decode

# Sound cards run a little fast or slow. More than this is sound that was dropped somewhere.
MOST_DRIFT = 0.05
# A turn arrives in the silence between two voices, so a time that falls in speech is a little off.
MOST_OFFSET = 1.5
LATE_START = timedelta(seconds=1)
LAST_BLOCK = timedelta(seconds=1.5)  # that an encoder may still have been holding


@dataclass(frozen=True, eq=False)
class Take:
    """One unbroken run of the recorder."""

    start: datetime
    end: datetime
    audio: Samples

    def covers(self, start: datetime, end: datetime) -> bool:
        return self.start - LATE_START <= start and end <= self.end

    def between(self, start: datetime, end: datetime) -> Samples:
        return self.audio[self._place(start) : self._place(end)]

    def _place(self, at: datetime) -> int:
        """The sample for a turn's time, moved out of any speech that it falls in."""
        place = max(round(len(self.audio) * ((at - self.start) / (self.end - self.start))), 0)
        reach = round(MOST_OFFSET * RATE)
        first = max(place - 2 * reach, 0)
        for a, b in find_speech(self.audio[first : place + 2 * reach]).spans:
            if a < place - first < b:
                nearer = min(first + a, first + b, key=lambda edge: abs(edge - place))
                return nearer if abs(nearer - place) <= reach else place
        return place


def takes(pieces: Iterable[Piece]) -> Iterator[Take]:
    """One at a time. A take ends at its first missing piece, and a bad one spoils no other."""
    for start, group in groupby(pieces, lambda piece: piece.take):
        run = [piece for _, piece in takewhile(lambda p: p[0] == p[1].number, enumerate(group))]
        try:
            audio = _decode(b"".join(map(_read, run)))
        except InputError:
            continue
        heard, end = timedelta(seconds=len(audio) / RATE), run[-1].ends_at
        if end <= start or abs(end - start - heard) > LAST_BLOCK + MOST_DRIFT * heard:
            continue
        yield Take(start, end, audio)


def _decode(data: bytes) -> Samples:
    """A take that was broken off may end within an Ogg page or an MP4 fragment."""
    try:
        return decode(data)
    except InputError:
        last = data.rfind(b"OggS\0") if data.startswith(b"OggS") else data.rfind(b"moof") - 4
        return decode(data[: max(last, 0)])


def _read(piece: Piece) -> bytes:
    with piece.file.open("rb") as file:
        return file.read()
