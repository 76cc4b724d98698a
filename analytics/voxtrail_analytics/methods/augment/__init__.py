"""Altered copies of training samples. Nothing here imports torch until a copy is made."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
from pydantic import TypeAdapter

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.augment.rewriter import AugmentSettings, Rewriter
from voxtrail_analytics.methods.cache import digest, stamp
from voxtrail_analytics.methods.corpus import Sample, Sentence
from voxtrail_analytics.methods.estimator import Augmenter, Context

__all__ = ["NAMES", "AugmentSettings", "build"]

_WHERE = {
    "synonyms": "words:Synonyms",
    "neighbours": "words:Neighbours",
    "swap": "masked:Swap",
    "insert": "masked:Insert",
    "merge": "masked:Merge",
    "masked-lm": "masked:Mixed",
    "deletion": "words:Deletion",
    "paraphrase": "paraphrase:Paraphrase",
}
NAMES = tuple(_WHERE)

_Sentences = tuple[Sentence, ...]
_JSON = TypeAdapter(_Sentences)


def build(names: Sequence[str], settings: AugmentSettings, context: Context) -> Augmenter:
    """Each of the named augmenters makes its own copies of the originals."""
    if unknown := [name for name in names if name not in NAMES]:
        raise InputError(f"There is no augmenter {unknown[0]!r}. Use {', '.join(NAMES)}.")
    copiers = [_Copier(name, settings, context) for name in dict.fromkeys(names)]
    return lambda samples: [copy for copier in copiers for copy in copier(samples)]


class _Copier:
    """A copy depends on the seed and on its parent's sentences, never on a label or another sample.

    So it is made once for all folds, and cannot carry anything from one person to another.
    """

    def __init__(self, name: str, settings: AugmentSettings, context: Context) -> None:
        self._name, self._settings, self._context = name, settings, context
        self._rewriter: Rewriter = resolve_name(f"{__name__}.{_WHERE[name]}")(settings, context)
        self._made: dict[tuple[_Sentences, int], _Sentences] = {}

    def __call__(self, samples: Sequence[Sample]) -> list[Sample]:
        numbers = range(1, self._settings.copies + 1)
        wanted = ((sample.sentences, number) for sample in samples for number in numbers)
        new = [each for each in wanted if each not in self._made]
        stored = self._context.cache.map(
            self._maker, new, lambda batch: [self._make(*each) for each in batch], batch=1
        )
        for each, array in zip(new, stored, strict=True):
            self._made[each] = _JSON.validate_json(array.tobytes())
        return [copy for sample in samples for copy in self._copies(sample, numbers)]

    def _copies(self, sample: Sample, numbers: range) -> list[Sample]:
        """A mere duplicate would only give its parent more weight."""
        copies, seen = [], {"", sample.text}
        for number in numbers:
            copy = sample.copy(f"{self._name}{number}", self._made[sample.sentences, number])
            if copy.text in seen:
                self._context.note(f"Where {self._name} found nothing new, it made no copy.")
            else:
                copies.append(copy)
                seen.add(copy.text)
        return copies

    @cached_property
    def _maker(self) -> list[object]:
        settings = self._settings.model_dump(exclude={"copies"})
        files = [stamp(Path(__file__).parent), self._rewriter.source()]
        return [f"Augmenting: {self._name}", self._context.seed, settings, files]

    def _make(self, sentences: _Sentences, number: int) -> np.ndarray:
        seed = digest(self._context.seed, self._name, number, [each.words for each in sentences])
        rewritten = self._rewriter.rewrite(sentences, np.random.default_rng(int(seed, 16)))
        return np.frombuffer(_JSON.dump_json(tuple(rewritten)), np.uint8)
