"""Augmenters that need no network: synonyms, embedding neighbours and sentence deletion."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from numpy.random import Generator
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.preprocessing import normalize

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.augment.rewriter import AugmentSettings, Edit, Rewriter, edited
from voxtrail_analytics.methods.cache import stamp
from voxtrail_analytics.methods.corpus import Sentence
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.vectors import read_vectors
from voxtrail_analytics.wordnet import WordNet

# Function words and fillers are much of what sets impaired speech apart, so they stay.
_KEPT = ENGLISH_STOP_WORDS | {"ah", "eh", "er", "hm", "mhm", "mm", "oh", "okay", "uh", "um"}


class _Substitution(Rewriter):
    def __init__(self, settings: AugmentSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._known = cache(self.substitutes)

    @abstractmethod
    def substitutes(self, word: str) -> Sequence[str]: ...

    def rewrite(self, sentences: Sequence[Sentence], random: Generator) -> list[Sentence]:
        return [self._substitute(sentence, random) for sentence in sentences]

    def _substitute(self, sentence: Sentence, random: Generator) -> Sentence:
        words = [word.lower() for word in sentence.words]
        places = [at for at, word in enumerate(words) if word not in _KEPT and self._known(word)]
        chosen = random.permutation(places)[: self.edits_in(sentence)].tolist()
        edits = [Edit(at, at + 1, str(random.choice(self._known(words[at])))) for at in chosen]
        return edited(sentence, edits)


class Synonyms(_Substitution):
    def __init__(self, settings: AugmentSettings, context: Context) -> None:
        super().__init__(settings, context)
        self._folder = settings.wordnet.expanduser()
        if not (self._folder / "data.noun").is_file():
            raise InputError(
                f"There is no WordNet in {self._folder}. Install it (Debian: wordnet-base), or"
                " set augment.wordnet to the folder that holds data.noun."
            )

    def source(self) -> object:
        return stamp(self._folder)

    def substitutes(self, word: str) -> list[str]:
        return self._wordnet.synonyms(word)

    @cached_property
    def _wordnet(self) -> WordNet:
        try:
            return WordNet(self._folder)
        except (OSError, ValueError, IndexError) as error:
            raise InputError(f"The WordNet in {self._folder} is damaged: {error}.") from error


class Neighbours(_Substitution):
    def __init__(self, settings: AugmentSettings, context: Context) -> None:
        super().__init__(settings, context)
        if settings.vectors is None:
            # In a model's own embeddings, a word's nearest neighbour is often its opposite.
            raise InputError("For neighbours, set augment.vectors to counter-fitted word vectors.")
        self._file = settings.vectors.expanduser()
        if not self._file.is_file():
            raise InputError(f"There is no file {self._file}.")

    def source(self) -> object:
        return stamp(self._file)

    def substitutes(self, word: str) -> list[str]:
        words, rows, unit = self._vectors
        if word not in rows:
            return []
        cosines = unit @ unit[rows[word]]
        near = np.flatnonzero(cosines >= self.settings.similarity)
        ranked = (words[row] for row in near[np.argsort(-cosines[near], kind="stable")])
        others = [each for each in ranked if each.isalpha() and each.lower() != word]
        return others[: self.settings.candidates]

    @cached_property
    def _vectors(self) -> tuple[list[str], dict[str, int], np.ndarray]:
        words, matrix = read_vectors(self._file)
        return words, {word: row for row, word in enumerate(words)}, normalize(matrix, copy=False)


class Deletion(Rewriter):
    def rewrite(self, sentences: Sequence[Sentence], random: Generator) -> list[Sentence]:
        lost = random.integers(max(1, len(sentences)))
        return [sentence for at, sentence in enumerate(sentences) if at != lost]
