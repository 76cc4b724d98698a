"""Log lines that can be shipped anywhere: they hold no identity, transcript or token.

Our own messages name rows by id. A library's message may quote a path, an address or a value, and
so may any exception's. Of those, only the fixed words, the numbers and the code's places are kept.
"""

import json
import logging
import re
import traceback
from collections.abc import Mapping
from contextvars import ContextVar
from datetime import UTC, datetime
from http.client import responses
from typing import Any

request_id: ContextVar[str] = ContextVar("request_id", default="")

WITHHELD = "[withheld]"
# Celery is told nothing but the names of queues, and it hides the broker's password itself.
_TRUSTED = ("voxtrail", "celery.worker.consumer")
# For a message that was put together before it was logged: paths, addresses and quoted values.
_TELLING = re.compile(r"""[^\s(]*[/@]\S*|(?<!\w)'.*'|".*\"""", re.DOTALL)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_entry(record))


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        trace = entry.pop("traceback", "")
        head = [entry.pop(name) for name in ("time", "level", "logger", "message")]
        line = " ".join([*head, *(f"{name}={value}" for name, value in entry.items())])
        return f"{line}\n{trace}".rstrip()


def _entry(record: logging.LogRecord) -> dict[str, Any]:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname,
        "logger": record.name,
        "message": _message(record),
        "pid": record.process,
        **getattr(record, "fields", {}),
    }
    # Django logs a refusal after the last middleware has returned.
    if known := request_id.get() or getattr(getattr(record, "request", None), "id", ""):
        entry["request_id"] = known
    if record.exc_info and (error := record.exc_info[1]):
        entry |= {"exception": type(error).__name__, "traceback": _places(error)}
    return entry


def _message(record: logging.LogRecord) -> str:
    if record.name.startswith(_TRUSTED):
        return record.getMessage()
    if status := getattr(record, "status_code", None):
        return responses.get(status, str(status))
    if not isinstance(record.msg, str):
        return type(record.msg).__name__
    words, values = _TELLING.sub(WITHHELD, record.msg).strip(), record.args
    try:
        if isinstance(values, Mapping):
            return words % {name: _harmless(value) for name, value in values.items()}
        return words % tuple(map(_harmless, values)) if values else words
    except (TypeError, ValueError):  # a place for a value was withheld too
        return words


def _harmless(value: object) -> object:
    if isinstance(value, BaseException):
        return type(value).__name__
    return value if isinstance(value, int | float) else WITHHELD


def _places(error: BaseException) -> str:
    """The traceback of an error and of those behind it, with their types but not their messages."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return "\n".join(
        "".join([*traceback.format_tb(each.__traceback__), type(each).__name__])
        for each in reversed(chain)
    )
