"""Tells whether something has changed, so that nothing is computed or stored twice."""

from hashlib import sha256
from typing import Any

from pydantic_core import to_json


def digest(*values: Any) -> str:
    return sha256(to_json(values)).hexdigest()
