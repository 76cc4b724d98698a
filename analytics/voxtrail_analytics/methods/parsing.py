"""Dependency trees from spaCy, over the transcript's own words."""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.cache import stamp
from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Context


class Parser:
    def __init__(self, name: str, context: Context) -> None:
        import spacy  # noqa: F401  (so that its absence is told before its model's)

        self._name, self._context = name, context
        if not (folder := Path(name).expanduser()).is_dir():
            if not (name.isidentifier() and (package := find_spec(name)) and package.origin):
                raise InputError(
                    f"The dependency graph needs spaCy's model: python -m spacy download {name}"
                )
            folder = Path(package.origin).parent
        self._version = stamp(folder)

    def __call__(self, samples: Sequence[Sample]) -> list[np.ndarray]:
        """Each sample's edges, as rows of two positions in its words: from, and to."""
        texts = [[sentence.words for sentence in sample.sentences] for sample in samples]
        return self._context.cache.map(
            ["Parsing", self._version], texts, lambda batch: [*map(self._edges, batch)]
        )

    def _edges(self, sentences: list[tuple[str, ...]]) -> np.ndarray:
        """Heads point to their dependents, and a sentence's last word to the next one's first."""
        edges, start = set(), 0
        trees = self._nlp.pipe(map(self._one_sentence, sentences))
        for words, tree in zip(sentences, trees, strict=True):
            # spaCy splits "mother's" in two, and both halves belong to the one word.
            ends = np.cumsum([len(word) + 1 for word in words])
            word_of = start + ends.searchsorted([token.idx for token in tree], "right")
            edges |= {(word_of[token.head.i], word_of[token.i]) for token in tree}
            edges.add((max(start - 1, 0), start))
            start += len(words)
        return np.array(sorted((a, b) for a, b in edges if a != b), int).reshape(-1, 2)

    def _one_sentence(self, words: tuple[str, ...]) -> Any:
        text = self._nlp.make_doc(" ".join(words))
        for token in text:
            token.is_sent_start = token.i == 0
        return text

    @cached_property
    def _nlp(self) -> Any:
        import spacy

        try:
            nlp = spacy.load(
                Path(self._name).expanduser().as_posix(), exclude=["ner", "lemmatizer"]
            )
        except (OSError, ValueError, AttributeError) as error:
            raise InputError(f"{self._name} is not a spaCy model.") from error
        if "parser" not in nlp.pipe_names:
            raise InputError(f"The spaCy model {self._name} has no dependency parser.")
        return nlp
