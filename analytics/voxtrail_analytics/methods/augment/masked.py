"""A masked language model swaps a word, inserts one, or merges two into one."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import torch
from numpy.random import Generator
from scipy.special import softmax

from voxtrail_analytics.methods.augment.rewriter import Edit, Rewriter, edited
from voxtrail_analytics.methods.cache import stamp
from voxtrail_analytics.methods.corpus import Sentence
from voxtrail_analytics.methods.language.backbone import Backbone
from voxtrail_analytics.methods.training import batches
from voxtrail_analytics.speech import hub

_REACH = 24  # words that the model sees on each side of a gap
_BATCH = 32


class _Infilling(Rewriter):
    #: How many words a gap may take the place of.
    widths: ClassVar[tuple[int, ...]]

    def source(self) -> object:
        return stamp(hub.locate(self.settings.masked_model))

    def rewrite(self, sentences: Sequence[Sentence], random: Generator) -> list[Sentence]:
        gaps = [
            (row, gap) for row, each in enumerate(sentences) for gap in self._gaps(each, random)
        ]
        edits: list[list[Edit]] = [[] for _ in sentences]
        for batch in batches(gaps, _BATCH):
            rows, places = zip(*(self._masked(sentences[r], gap) for r, gap in batch), strict=True)
            with torch.no_grad():
                logits = self._backbone.logits(self._backbone.model, rows, places).cpu()
            for (row, gap), scores in zip(batch, logits, strict=True):
                word = self._draw(scores, sentences[row].words[gap], random)
                edits[row].append(Edit(gap.start, gap.stop, word))
        return list(map(edited, sentences, edits))

    def _gaps(self, sentence: Sentence, random: Generator) -> list[slice]:
        """No two touch, since each is filled with its neighbours as they were."""
        gaps: list[slice] = []
        taken: set[int] = set()
        for start in random.permutation(len(sentence.words) + 1).tolist():
            stop = start + int(random.choice(self.widths))
            if stop <= len(sentence.words) and taken.isdisjoint(range(start, stop + 1)):
                gaps.append(slice(start, stop))
                taken.update(range(start, stop + 1))
                if len(gaps) == self.edits_in(sentence):
                    break
        return gaps

    def _masked(self, sentence: Sentence, gap: slice) -> tuple[list[int], range]:
        before = sentence.words[max(0, gap.start - _REACH) : gap.start]
        after = sentence.words[gap.stop : gap.stop + _REACH]
        parts = [" ".join(["", *before, ""]), "it", " ".join(["", *after]) + "."]
        tokens, (_, place, _) = self._backbone.encode(parts)
        longest = self._backbone.longest
        lost = max(0, place.start - longest // 2) if len(tokens) > longest else 0
        masked = self._backbone.mask(tokens, place)[lost : lost + longest]
        return masked, range(place.start - lost, place.start - lost + 1)

    def _draw(self, scores: torch.Tensor, old: Sequence[str], random: Generator) -> str:
        """One of the likeliest whole words, other than those that stood there."""
        tokens, words = self._vocabulary
        count, unwanted = self.settings.candidates, {word.lower() for word in old}
        best = scores[tokens].topk(min(count + 8, len(words)))
        pairs = zip(best.indices.tolist(), best.values.tolist(), strict=True)
        kept = [(words[at], score) for at, score in pairs if words[at].lower() not in unwanted]
        choices, logits = zip(*kept[:count], strict=True)
        return str(random.choice(choices, p=softmax(logits)))

    @cached_property
    def _backbone(self) -> Backbone:
        return Backbone(self.settings.masked_model, "masked", self.context, frozen=False)

    @cached_property
    def _vocabulary(self) -> tuple[torch.Tensor, list[str]]:
        """The tokens that are whole words in lower case, as transcripts have them."""
        tokenizer = self._backbone.tokenizer
        spelt = [each.strip() for each in tokenizer.decode([[at] for at in range(len(tokenizer))])]
        again = tokenizer([" " + word for word in spelt], add_special_tokens=False)["input_ids"]
        whole = [
            token
            for token, word in enumerate(spelt)
            if word.isalpha() and word.islower() and again[token] == [token]
        ]
        return torch.tensor(whole), [spelt[token] for token in whole]


class Swap(_Infilling):
    widths = (1,)


class Insert(_Infilling):
    widths = (0,)


class Merge(_Infilling):
    widths = (2,)


class Mixed(_Infilling):
    widths = (0, 1, 2)
