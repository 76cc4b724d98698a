import json
import sqlite3
from collections.abc import Iterator
from typing import Any


class Shelf:
    """A dictionary in a temporary file, since a study can have millions of recordings."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE shelf (key PRIMARY KEY, value) WITHOUT ROWID")

    def __setitem__(self, key: str, value: Any) -> None:
        self._database.execute("REPLACE INTO shelf VALUES (?, ?)", (key, json.dumps(value)))

    def __iter__(self) -> Iterator[str]:
        return (key for (key,) in self._database.execute("SELECT key FROM shelf"))

    def get(self, key: str) -> Any:
        row = self._database.execute("SELECT value FROM shelf WHERE key = ?", (key,)).fetchone()
        return row and json.loads(row[0])

    def close(self) -> None:
        self._database.close()
