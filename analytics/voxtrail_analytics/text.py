"""Bytes into text, for every text file that a user brings."""

import unicodedata

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "mac_roman"]


def decode_text(data: bytes) -> str | None:
    """None if the bytes are not text."""
    best = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    ).best()
    if best is None or "\0" in (text := str(best)):
        return None
    return unicodedata.normalize("NFC", text.lstrip("\ufeff"))
