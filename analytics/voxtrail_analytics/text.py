"""Bytes into text, for every text file that a user brings."""

import unicodedata

import chardet

# Not Mac Roman: a few accents cannot tell it from the far commoner Windows encoding.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# CHAT's time bullets and underlining, and DOS's end of file, which would pass for binary data.
_MARKS = bytes.maketrans(b"\x15\x01\x02\x1a", b"    ")


def decode_text(data: bytes) -> str | None:
    """None if the bytes are not text."""
    sample = data.translate(_MARKS)
    encoding = chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    try:
        text = encoding and data.decode(encoding)
    except UnicodeDecodeError:
        return None
    if text is None or "\0" in text:
        return None
    return unicodedata.normalize("NFC", text.lstrip("\ufeff"))
