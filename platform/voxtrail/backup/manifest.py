"""What a backup consists of. None of this is encrypted, and none of it is about a person."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, StringConstraints

FORMAT = 1

Checksum = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Blob(NamedTuple):
    """Stored bytes, after any encryption, so that they can be checked without a key."""

    sha256: Checksum
    size: int


class StoredFile(NamedTuple):
    name: str  # in the installation's storage
    size: int  # before encryption
    blob: Blob


class Label(BaseModel):
    """Says whose backups a folder holds."""

    format: int
    installation: str
    recipients: list[str]


class Table(BaseModel):
    columns: list[str]
    rows: int
    # The highest id ever given out. An erased row's id must not be used again.
    last_id: int
    parts: list[Blob]


class Manifest(BaseModel):
    format: Literal[1] = 1
    release: str
    taken_at: AwareDatetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    secret_key: Blob
    biomarkers: dict[str, Blob]  # by name in storage
    index: list[Blob]  # a `StoredFile` a line
    files: int
    missing: int  # files that had a row, but were not in storage
    erasures: int  # tombstones in the folder at the time

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())

    def blobs(self) -> Iterator[Blob]:
        """All but those that the index names."""
        yield from (self.secret_key, *self.biomarkers.values(), *self.index)
        for table in self.tables.values():
            yield from table.parts
