"""English words and animals, as built from WordNet by scripts/build_lexicons.py."""

import gzip
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple


class Word(NamedTuple):
    zipf: float  # log10 of uses in a billion words
    parts: str  # n, v, a, r (adverb), f (function word); or p, for a word that is only a name
    stems: frozenset[str]  # itself and what it is an inflection of
    homophones: tuple[str, ...]


class Animal(NamedTuple):
    name: str
    animal: str  # shared by synonyms and plurals
    zipf: float | None
    marks: frozenset[str]
    groups: frozenset[str]
    superordinates: frozenset[str]


def _lines(name: str) -> Iterator[str]:
    path = files("voxtrail_analytics.battery") / "data" / "lexicon" / name
    return (
        line for line in gzip.decompress(path.read_bytes()).decode().splitlines() if line[0] != "#"
    )


@cache
def _words() -> dict[str, str]:
    # Left unparsed until asked for: an answer uses a few dozen of some 70,000.
    return dict(line.split("\t", 1) for line in _lines("words.tsv.gz"))


@lru_cache(maxsize=20_000)
def look_up(word: str) -> Word | None:
    if (entry := _words().get(word)) is None:
        return None
    zipf, parts, bases, homophones = entry.split("\t")
    return Word(float(zipf), parts, frozenset([word, *bases.split()]), tuple(homophones.split()))


def stems(word: str) -> frozenset[str]:
    entry = look_up(word)
    return entry.stems if entry else frozenset([word, word.removesuffix("s")])


def plurals(word: str) -> set[str]:
    """Regular spellings, generously: they are only ever looked for."""
    forms = {word + "s", word + "es"} if re.search("(s|x|z|ch|sh|o)$", word) else {word + "s"}
    if word.endswith(("y", "f", "fe", "man")):
        forms.add(re.sub("man$", "men", re.sub("fe?$", "ves", re.sub("y$", "ies", word))))
    return forms - {word}


@cache
def animals() -> dict[str, Animal]:
    """By name without its spaces, so that "blue jay" and "bluejay" are one."""
    sets = cache(lambda text: frozenset(text.split(",")) - {""})
    names: dict[str, Animal] = {}
    inflected: dict[str, Animal] = {}
    for line in _lines("animals.tsv.gz"):
        name, animal, zipf, marks, groups, kinds, irregular = line.split("\t")
        entry = Animal(
            name, animal, float(zipf) if zipf else None, *map(sets, (marks, groups, kinds))
        )
        *first, last = name.split()
        start = "".join(first)
        if start + last not in names or entry.marks & {"firm", "common"}:
            names[start + last] = entry
        if "homophone" not in entry.marks:
            inflected |= {start + form: entry for form in plurals(last) | sets(irregular)}
    # WordNet lists a few plurals (cows, oxen) as names of their own, of the herd.
    return names | {key: entry for key, entry in inflected.items() if not key.endswith("ss")}
