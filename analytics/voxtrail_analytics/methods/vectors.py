"""Word vectors: GloVe or word2vec from the user's file, or else a model's static embeddings."""

import gzip
import re
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.speech import hub

MAX_WIDTH = 10_000
_LONGEST_LINE = 30 * MAX_WIDTH
_HEADER = re.compile(rb"(\d+) (\d{1,4})\s*")
_TEXT_ROW = re.compile(rb"\S+(?:[ \t]+[-+.\deE]+)+\s*")


def read_vectors(path: Path, wanted: Container[str] | None = None) -> tuple[list[str], np.ndarray]:
    """The words of a text or binary file, gzipped or not, and a row for each."""
    found: dict[str, np.ndarray] = {}
    width = 0
    if path.suffix.lower() == ".zip":  # as GloVe is published, with several widths in one
        raise InputError(f"{path} is a zip archive. Unpack it, and name one file of vectors.")
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            width, binary, entries = _entries(BufferedReader(file))
            for name, numbers in entries:
                word = name.decode(errors="replace")
                if word not in found and (wanted is None or word in wanted):
                    row = np.frombuffer(numbers, "<f4") if binary else numbers.split()
                    # A few of GloVe's entries are phrases, which no word of ours can match.
                    if len(row) <= width:
                        found[word] = np.array(row, np.float32).reshape(width)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error):
        width = 0
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    matrix = np.array([*found.values()], np.float32).reshape(len(found), width) if width else None
    if matrix is None or not np.isfinite(matrix).all():
        raise InputError(f"{path} is not a whole file of GloVe or word2vec vectors.")
    return [*found], matrix


def _entries(file: BufferedReader) -> tuple[int, bool, Iterator[Sequence[bytes]]]:
    """The width, whether the numbers are binary, and each word with its unparsed numbers."""
    first = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    lines, count = iter(lambda: file.readline(_LONGEST_LINE), b""), 0
    if header := _HEADER.fullmatch(first):
        count, width = map(int, header.groups())
        if not _TEXT_ROW.fullmatch(file.peek(64)[:64].partition(b"\n")[0]):
            return width, True, (_binary_entry(file, width) for _ in range(count))
    elif _TEXT_ROW.fullmatch(first):
        width, lines = len(first.split()) - 1, chain([first], lines)
    else:
        raise ValueError
    return width, False, _text_entries(lines, count, width)


def _text_entries(lines: Iterable[bytes], count: int, width: int) -> Iterator[Sequence[bytes]]:
    """A download that broke off has fewer rows than its header says, or a short last one."""
    last = b""
    for last in filter(bytes.strip, lines):
        count -= 1
        yield last.split(None, 1)
    if count > 0 or len(last.split()) <= width:
        raise EOFError


def _binary_entry(file: BufferedReader, width: int) -> tuple[bytes, bytes]:
    name = b"".join(iter(lambda: file.read(1).strip(b" "), b""))
    if len(numbers := file.read(4 * width)) < 4 * width:
        raise EOFError
    return name.strip(), numbers


class WordVectors:
    """A row for each word. One that the file lacks is all zeros, as in the papers."""

    def __init__(self, file: Path | None, backbone: str, context: Context) -> None:
        self._file, self._backbone, self._context = file, backbone, context
        self._known: dict[str, np.ndarray] = {}

    def for_each(self, texts: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """Many texts in one pass over the file, which may hold gigabytes."""
        if new := sorted({word for words in texts for word in words} - self._known.keys()):
            rows = self._from_file(self._file, new) if self._file else self._from_model(new)
            self._known.update(zip(new, rows, strict=True))
        return [np.array([self._known[word] for word in words]) for words in texts]

    def _from_file(self, file: Path, words: list[str]) -> list[np.ndarray]:
        names, matrix = read_vectors(file, {*words, *map(str.lower, words)})
        if not names and not self._known:
            raise InputError(f"{file} has none of the corpus's words.")
        rows, zeros = dict(zip(names, matrix, strict=True)), np.zeros(matrix.shape[1], np.float32)
        return [rows.get(word, rows.get(word.lower(), zeros)) for word in words]

    def _from_model(self, words: list[str]) -> list[np.ndarray]:
        self._context.note(
            f"No file of word vectors was given, so {self._backbone}'s static embeddings stand in "
            "for GloVe or word2vec."
        )
        tokenizer, table = self._static
        pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
        return [table[each].sum(axis=0) / max(len(each), 1) for each in pieces]

    @cached_property
    def _static(self) -> tuple[Any, np.ndarray]:
        import torch
        from transformers import AutoModel, AutoTokenizer

        with torch.random.fork_rng():
            model, _ = hub.load_network(AutoModel, self._backbone)
        if model.main_input_name != "input_ids":
            raise InputError(f"The model {self._backbone} does not read text.")
        table = model.get_input_embeddings().weight.detach().float().numpy().copy()
        return hub.load(AutoTokenizer, self._backbone), table
