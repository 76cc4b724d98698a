"""Where seeds come from, how bytes become an input, and how one may be refused."""

import ast
from pathlib import Path
from zlib import crc32

TESTS = Path(__file__).parents[1] / "tests"


def examples(*test_files: str) -> list[bytes]:
    """Every string in these tests, so that a new test case is a new seed."""
    found = {
        node.value.encode(errors="replace")
        for name in test_files
        for node in ast.walk(ast.parse((TESTS / name).read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value
    }
    return sorted(found)


def text_of(data: bytes, longest: int) -> str:
    """One input in 200 is repeated up to the longest allowed: only then does slow code show."""
    text = data.decode(errors="replace")
    if text and crc32(data) % 200 == 0:
        text *= longest // len(text)
    return text[:longest]


def check_refusal(error: Exception) -> None:
    assert len(str(error).splitlines()) == 1, "a refusal is one line"
