"""Reads WordNet 3.0's database files, as Debian's `wordnet-base` installs them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# Regular endings, and what takes the place of each in the dictionary form.
_ENDINGS = {
    "n": [("s", ""), ("es", ""), ("ies", "y"), ("men", "man")],
    "v": [("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    "a": [("er", ""), ("er", "e"), ("est", ""), ("est", "e")],
}


@dataclass(frozen=True)
class Synset:
    names: tuple[str, ...]  # with WordNet's capitals
    parents: tuple[str, ...]


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets: dict[str, Synset] = {}
        self.senses: dict[str, list[str]] = defaultdict(list)  # commonest first, nouns first
        self.irregular: dict[tuple[str, str], set[str]] = defaultdict(set)  # by base and part
        self._bases: dict[str, list[tuple[str, str]]] = defaultdict(list)  # of irregular forms
        for part, suffix in PARTS.items():
            for fields in _lines(folder / f"data.{suffix}"):
                end = 4 + 2 * int(fields[3], 16)
                names = (re.sub(r"\(.*", "", name).replace("_", " ") for name in fields[4:end:2])
                parents = (
                    part + fields[i + 1] for i in range(end, len(fields)) if fields[i] == "@"
                )
                self.synsets[part + fields[0]] = Synset(tuple(names), tuple(parents))
            for fields in _lines(folder / f"index.{suffix}"):
                offsets = fields[-int(fields[2]) :]
                self.senses[fields[0].replace("_", " ")] += [part + offset for offset in offsets]
            for form, *bases in _lines(folder / f"{suffix}.exc"):
                if form not in bases:  # "feed feed fee" only keeps a stemmer off "feed"
                    for base in bases:
                        self.irregular[base, part].add(form)
                        self._bases[form].append((base, part))
        self.ancestors = cache(self._ancestors)

    def _ancestors(self, synset: str) -> frozenset[str]:
        """The synset and every kind that it is."""
        return frozenset([synset]).union(*map(self.ancestors, self.synsets[synset].parents))

    def synonyms(self, word: str) -> list[str]:
        """Single words, in dictionary form, that share any sense with a word in any form."""
        bases = [(word, part) for part in PARTS] + self._bases.get(word, [])
        for part, endings in _ENDINGS.items():
            guesses = (word.removesuffix(old) + new for old, new in endings if word.endswith(old))
            bases += [(base, part) for base in guesses if word in self.inflections(base, part)]
        found = {
            name
            for base, part in bases
            for sense in self.senses.get(base, ())
            if sense.startswith(part) and base in self.synsets[sense].names  # "bill", not "Bill"
            for name in self.synsets[sense].names
            if name.isalpha() and name.islower()
        }
        return sorted(found - {base for base, _ in bases})

    def inflections(self, base: str, part: str) -> set[str]:
        """More than exist: the caller keeps those that are in use."""
        irregular = self.irregular.get((base, part), set())
        stem = re.sub(r"(?<=[^aeiou])y$", "i", base)
        forms = set(irregular)
        if part in "nv":
            hissing = re.search(r"(s|x|z|ch|sh)$", base) or stem != base
            forms |= {stem + "es"} if hissing else {base + "s"}
            if base.endswith(("o", "man")):
                forms.add(base + "es" if base.endswith("o") else base[:-2] + "en")
        doubles = any(form.startswith(base + base[-1]) for form in irregular)
        if not doubles or len(re.findall("[aeiou]+", base)) > 1:  # "labeled", but fat: not "fated"
            endings = {"v": ("ed",), "a": ("er", "est")}.get(part, ())
            forms |= {stem.removesuffix("e") + ending for ending in endings}
            if part == "v":
                forms.add(re.sub(r"(?<=..[^eoy])e$|(?<=^.[^eoy])e$", "", base) + "ing")
        return forms - {base}


def _lines(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="latin-1").splitlines():
        if not line.startswith(" "):  # the licence
            yield line.partition("|")[0].split()
