"""A chat model on this machine writes each passage again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import torch
from numpy.random import Generator

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.augment.rewriter import Rewriter
from voxtrail_analytics.methods.cache import stamp
from voxtrail_analytics.methods.corpus import Sentence
from voxtrail_analytics.methods.language.backbone import Backbone
from voxtrail_analytics.speech import hub

_PASSAGE = 150  # words; a small model loses the thread of more
_GROWTH = 1.5  # the longest answer, in lengths of its passage
_TRIES = 3
_KEPT = 1 / 3  # of a passage's distinct words; an answer with fewer is about something else
# Without an example, a small model chats back. This one is on no test's subject.
_EXAMPLE = (
    "well the bus was uh late again. so I walked to the the shop. it was raining.",
    "well the bus uh didn't come on time. so I went to the the store on foot. it was wet out.",
)
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")


class Paraphrase(Rewriter):
    def source(self) -> object:
        return stamp(hub.locate(self.settings.chat_model))

    def rewrite(self, sentences: Sequence[Sentence], random: Generator) -> list[Sentence]:
        rewritten = []
        for passage in _passages(sentences):
            said = self._reword(passage, random)
            # Each new sentence takes the sound of the old one at the same point in the passage.
            rewritten += [
                replace(passage[at * len(passage) // len(said)], words=words, word_times=())
                for at, words in enumerate(said)
            ] or passage
        return rewritten

    def _reword(self, passage: Sequence[Sentence], random: Generator) -> list[tuple[str, ...]]:
        """Nothing, if the model keeps straying from the passage. Echoes of the example go."""
        text = " ".join(each.text for each in passage)
        own, example = (set(_WORD.findall(each.lower())) for each in (text, " ".join(_EXAMPLE)))
        for _ in range(_TRIES):
            said = [
                words
                for words in as_spoken(self._answer(text, random))
                if len(own.intersection(words)) >= len(example.intersection(words))
            ]
            if len(own & {word for words in said for word in words}) >= _KEPT * len(own):
                return said
        return []

    def _answer(self, passage: str, random: Generator) -> str:
        model, tokenizer = self._backbone.model, self._backbone.tokenizer
        request = [
            {"role": "user", "content": f"{self.settings.instruction}\n\n{_EXAMPLE[0]}"},
            {"role": "assistant", "content": _EXAMPLE[1]},
            {"role": "user", "content": f"{self.settings.instruction}\n\n{passage}"},
        ]
        inputs = tokenizer.apply_chat_template(
            request, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        ).to(model.device)
        with torch.random.fork_rng():
            torch.manual_seed(random.integers(2**63))
            tokens = model.generate(
                **inputs,
                max_new_tokens=int(_GROWTH * len(tokenizer.tokenize(passage))) + 8,
                do_sample=True,
                temperature=0.7,
                top_p=0.9,
                use_cache=True,
            )
        return tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    @cached_property
    def _backbone(self) -> Backbone:
        backbone = Backbone(self.settings.chat_model, "causal", self.context, frozen=True)
        if not backbone.tokenizer.chat_template:
            raise InputError(f"{backbone.name} is not a chat model, so it cannot paraphrase.")
        return backbone


def as_spoken(answer: str) -> list[tuple[str, ...]]:
    """A model's prose in a transcript's form, so that its look does not give a copy away."""
    answer = re.sub(r"\A.*:\s*\n", "", answer.replace("\u2019", "'"))  # "Here is a paragraph:"
    *finished, rest = re.split(r"[.!?\n]+", answer.lower())
    sentences = [_WORD.findall(each) for each in finished or [rest]]
    return [tuple(re.sub(r"^i(?='|$)", "I", w) for w in words) for words in sentences if words]


def _passages(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    passage: list[Sentence] = []
    for sentence in sentences:
        for start in range(0, len(sentence.words), _PASSAGE):
            words = sentence.words[start : start + _PASSAGE]
            if sum(len(each.words) for each in passage) + len(words) > _PASSAGE:
                yield passage
                passage = []
            passage.append(replace(sentence, words=words, word_times=()))
    if passage:
        yield passage
