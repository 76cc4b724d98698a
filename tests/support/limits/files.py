"""Limits on files. Each attempt takes `run`, which runs a command, and a folder."""

import io
import wave
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

from tests.support.limits import Attempt, Limit, mb
from voxtrail.exchange.reading import files, sheets
from voxtrail_analytics import chat
from voxtrail_analytics.battery import loading
from voxtrail_analytics.speech import audio
from voxtrail_analytics.tables import reader, workbook

SHEET = "xl/worksheets/sheet1.xml"
ROW = b"<row r='%d'><c r='A%d' t='n'><v>%d</v></c></row>"


def wav(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(b"\x80" * 8000 * seconds)
    return file.getvalue()


def zipped(contents, stating=None):
    """With `stating`, the last entry claims to unpack to that many bytes."""
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
        if stating:
            archive.filelist[-1].file_size = stating
    return file.getvalue()


def xlsx(rows=b"", stating=None):
    Workbook().save(file := io.BytesIO())
    with ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    head = parts.pop(SHEET).partition(b"<sheetData")[0]
    return zipped(parts | {SHEET: head + b"<sheetData>%s</sheetData></worksheet>" % rows}, stating)


def numbered(count):
    return xlsx(b"".join(ROW % (n, n, n) for n in range(1, count + 1)))


def given(name, command, suffix, content, says):
    """`content` makes the file's bytes, or is its size."""

    def make(run, folder):
        with (path := folder / f"input{suffix}").open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content())
        return run(command.replace("FILE", str(path)).split())

    return Attempt(name, make, 1, says)


def table(name, content, says, suffix=".csv"):
    return given(name, "score FILE", suffix, content, says)


def battery(name, content, says):
    return given(name, "score FILE --battery FILE", ".toml", content, says)


ROSTER = "import participants FILE --dry-run"
FILES = [
    Limit(
        "A table",
        f"{mb(reader.MAX_BYTES)}, {reader.MAX_ROWS:,} rows, {reader.MAX_COLUMNS:,} columns, "
        f"{reader.MAX_CELLS:,} cells",
        [
            table("bytes", reader.MAX_BYTES + 1, "larger than 100 MB"),
            table(
                "rows", lambda: b"item,transcript\n" + b"4,one\n" * (reader.MAX_ROWS + 1), "rows"
            ),
            table("columns", lambda: b"a," * reader.MAX_COLUMNS + b"a\n", "columns"),
            table("cells", lambda: (b"a," * 99 + b"a\n") * (reader.MAX_CELLS // 100 + 1), "cells"),
        ],
    ),
    Limit(
        "A workbook, unpacked",
        f"{mb(workbook.MAX_UNPACKED_BYTES)}, and {workbook.MAX_EXPANSION} times its size",
        [
            table("bytes", lambda: xlsx(stating=workbook.MAX_UNPACKED_BYTES), "300 MB", ".xlsx"),
            table("expansion", lambda: xlsx(b"<c/>" * 5_000_000), "100 times its size", ".xlsx"),
        ],
    ),
    Limit(
        "A file in an import",
        f"{mb(files.MAX_FILE_BYTES)}; {sheets.MAX_ROWS:,} rows if a table, "
        f"{mb(chat.MAX_BYTES)} if CHAT",
        [
            given("bytes", ROSTER, ".csv", files.MAX_FILE_BYTES + 1, "larger than 500 MB"),
            given(
                "rows",
                ROSTER,
                ".csv",
                lambda: b"code\n" + b"P1\n" * (sheets.MAX_ROWS + 1),
                "200,000 rows",
            ),
            given(
                "rows of a workbook",
                ROSTER,
                ".xlsx",
                lambda: numbered(sheets.MAX_ROWS + 2),
                "200,000 rows",
            ),
            given("CHAT", "import chat FILE --dry-run", ".cha", chat.MAX_BYTES + 1, "than 10 MB"),
        ],
    ),
    Limit(
        "A battery file",
        f"{loading.MAX_CHARACTERS:,} characters, {loading.MAX_KEY_PARTS} parts in a key",
        [
            battery(
                "characters", lambda: b"#" * (loading.MAX_CHARACTERS + 1), "500,000 characters"
            ),
            battery("parts", lambda: b"a." * 200_000 + b"a = 1", "more than 20 parts"),
            battery("nesting", lambda: b"a = " + b"[" * 400_000, "not valid TOML"),
        ],
    ),
    Limit(
        "A recording to transcribe or analyse, or for a CHAT file to cut",
        f"{mb(audio.MAX_BYTES)}, {audio.MAX_SECONDS // 60} minutes",
        [
            given("bytes", "transcribe FILE", ".wav", audio.MAX_BYTES + 1, "limit of 2 GB"),
            given(
                "length",
                "transcribe FILE",
                ".wav",
                lambda: wav(audio.MAX_SECONDS + 1),
                "60 minutes",
            ),
        ],
    ),
]
