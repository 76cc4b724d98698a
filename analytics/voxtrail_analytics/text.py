"""Bytes into text, for every text file that a user brings."""

import unicodedata

import chardet

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS = [*_UNICODE, "cp1252", "mac-roman"]
# A few accents may fit either, and Windows files are far commoner.
_WEIGHTS = {"MacRoman": 0.1}
# CHAT's time bullets and underlining, and DOS's end of file, which would pass for binary data.
_MARKS = bytes.maketrans(b"\x15\x01\x02\x1a", b"    ")


def decode_text(data: bytes) -> str | None:
    """None if the bytes are not text."""
    sample = data.translate(_MARKS)
    found = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=_ENCODINGS
    )
    best = max(found, key=lambda each: each["confidence"] * _WEIGHTS.get(each["encoding"] or "", 1))
    encoding = best["encoding"]
    try:
        text = encoding and data.decode(encoding)
    except UnicodeDecodeError:
        return None
    if text is None or "\0" in text:
        return None
    return unicodedata.normalize("NFC", text.lstrip("\ufeff"))
