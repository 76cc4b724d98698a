"""JSON and TOML can spell a NUL, which SQLite would store and PostgreSQL could not take over."""

import re

_NUL = re.compile(r"(?<!\\)(?:\\\\)*\\(?:u|U0000)0000")


def spells_nul(source: str) -> bool:
    return _NUL.search(source) is not None
