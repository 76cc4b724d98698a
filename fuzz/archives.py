"""A .zip file is refused in one line, and so is each file in it that cannot be read."""

import io
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from fuzz.inputs import check_refusal
from voxtrail.exchange.reading.files import Archive
from voxtrail_analytics.errors import InputError

NAMES = ("a.csv", "old/07.wav", "old\\caf\u00e9.cha", "../up.csv", "__MACOSX/._a")


def seeds() -> list[bytes]:
    found = []
    for name in NAMES:
        for method in (ZIP_STORED, ZIP_DEFLATED):
            with ZipFile(file := io.BytesIO(), "w", method) as archive:
                archive.writestr(name, "code\n" * 5)
            found.append(file.getvalue())
    return found


def check(data: bytes) -> None:
    try:
        archive = Archive(io.BytesIO(data))
        assert sum(len(archive.read(path)) for path in archive.paths) <= archive.unpacked_bytes
    except InputError as error:
        check_refusal(error)
