"""A template, filled with a transcript and a label. Only the transcript is ever cut to fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeVar

import torch
from pydantic import PositiveInt, field_validator
from torch import Tensor
from torch.nn import functional

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Context, Estimator
from voxtrail_analytics.methods.language.backbone import Backbone, Kind, note_stand_in
from voxtrail_analytics.methods.training import Training

TEXT, LABEL = "{text}", "{label}"


class Prompting(Training):
    backbone: str
    template: str
    labels: str
    max_tokens: PositiveInt = 512
    """Of the whole prompt. A longer transcript loses its end."""
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 4

    #: The order that the two slots must have, if the method needs one.
    slots: ClassVar[tuple[str, str] | None] = None

    @field_validator("template")
    @classmethod
    def _has_both_slots(cls, template: str) -> str:
        if template.count(TEXT) != 1 or template.count(LABEL) != 1:
            raise ValueError(f"it must hold {TEXT} and {LABEL}, once each")
        if cls.slots and template.index(cls.slots[0]) > template.index(cls.slots[1]):
            raise ValueError("for this method, {} must come before {}".format(*cls.slots))
        return template

    @field_validator("labels")
    @classmethod
    def _names_two_classes(cls, labels: str) -> str:
        names = [name.strip() for name in labels.split("/")]
        if len(names) != 2 or not all(names):
            raise ValueError("give two, the control's first, as in healthy/dementia")
        return "/".join(names)


@dataclass(frozen=True)
class Filled:
    tokens: list[int]
    text: range
    label: range


class Prompt:
    def __init__(self, backbone: Backbone, settings: Prompting, context: Context) -> None:
        self._backbone, self._context = backbone, context
        self._parts = re.split(r"(\{text\}|\{label\})", settings.template)
        self._labels = settings.labels.split("/")
        trial = [self._encode("a.", label) for label in range(len(self._labels))]
        #: Each label's tokens, as they are spelt at their place in the template.
        self.labels = [[each.tokens[at] for at in each.label] for each in trial]
        unknown = backbone.tokenizer.unk_token_id
        for name, tokens in zip(self._labels, self.labels, strict=True):
            if not tokens or unknown in tokens:
                raise InputError(f"{backbone.name} cannot spell the label {name!r}.")
        if self.labels[0] == self.labels[1]:
            raise InputError(f"To {backbone.name}, the labels {settings.labels} are the same.")
        limit = min(settings.max_tokens, backbone.longest - getattr(settings, "soft_tokens", 0))
        # The same under every label, so that all are judged on the same words.
        self._room = limit - max(len(each.tokens) - len(each.text) for each in trial)
        if self._room < 1:
            raise InputError(f"In {max(limit, 0)} tokens, the template leaves the text no room.")

    def fill(self, sample: Sample, label: int) -> Filled:
        whole = self._encode(sample.text, label)
        text, lost = whole.text[: self._room], whole.text[self._room :]
        if not lost:
            return whole
        self._context.note(
            f"Some transcripts were cut to their first {self._room} tokens. The template and the"
            " label are whole."
        )
        shift = len(lost) if whole.label.start > text.start else 0
        place = range(whole.label.start - shift, whole.label.stop - shift)
        return Filled(whole.tokens[: lost.start] + whole.tokens[lost.stop :], text, place)

    def _encode(self, text: str, label: int) -> Filled:
        slots = {TEXT: text, LABEL: self._labels[label]}
        tokens, places = self._backbone.encode([slots.get(part, part) for part in self._parts])
        return Filled(tokens, *(places[self._parts.index(slot)] for slot in slots))


P = TypeVar("P", bound=Prompting)


class Prompted(Estimator[P]):
    kind: ClassVar[Kind]

    @cached_property
    def backbone(self) -> Backbone:
        note_stand_in(self.settings.backbone, self.context)
        frozen = self.kind == "causal"
        return Backbone(self.settings.backbone, self.kind, self.context, frozen=frozen)

    @cached_property
    def prompt(self) -> Prompt:
        return Prompt(self.backbone, self.settings, self.context)


def label_loss(logits: Tensor, samples: Sequence[Sample]) -> Tensor:
    labels = torch.tensor([sample.label for sample in samples], device=logits.device)
    return functional.cross_entropy(logits, labels)
