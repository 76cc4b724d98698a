"""Makes SQLite's writers take turns.

SQLite keeps no queue: a writer that finds the database locked sleeps and looks again, so work that
commits and begins at once could keep an Alexa turn out for as long as it lasts. Here a writer holds
a file lock while it waits. Whoever has just committed needs that lock too, and so goes last.
"""

import fcntl
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

# Our transactions take the write lock as they begin. Outside one, each write takes it by itself.
_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")


def install(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)


def _in_turn(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    database = rest[-1]["connection"]
    if database.connection.in_transaction or not sql.startswith(_WRITES):
        return execute(sql, *rest)
    with Path(f"{database.settings_dict['NAME']}-turnstile").open("ab", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        return execute(sql, *rest)
