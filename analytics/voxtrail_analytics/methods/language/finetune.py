"""The voice-assistant paper's fine-tuning: a classifier and a language model's last layer."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import ceil
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from scipy.special import softmax
from torch import Tensor, nn

from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Estimator, Predictor
from voxtrail_analytics.methods.language.backbone import SMOLLM, Backbone, note_stand_in
from voxtrail_analytics.methods.language.heads import ChangeHead, StateHead
from voxtrail_analytics.methods.language.layers import Lower, Upper, layers_of
from voxtrail_analytics.methods.language.lora import Lora, adapt
from voxtrail_analytics.methods.language.prompt import label_loss
from voxtrail_analytics.methods.training import Training, infer, train


class BertFinetuneSettings(Training):
    backbone: str = "google-bert/bert-base-uncased"
    """BERT or another language model."""
    history: bool = True
    """For state, read the earlier visits too. Off, it is the paper's baseline."""
    layers: PositiveInt = 1
    """How many of the last layers are trained."""
    max_tokens: int = Field(default=512, ge=8)
    """A longer transcript is read in windows of this length."""
    dropout: float = Field(default=0.3, ge=0, lt=1)
    """Before the classifier."""
    epochs: PositiveInt = 15
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 2e-5
    warmup_steps: NonNegativeInt = 500
    schedule: Literal["constant", "linear"] = "linear"


class LoraFinetuneSettings(BertFinetuneSettings, Lora):
    backbone: str = SMOLLM
    """Any causal language model. The paper's is LLaMA-2 7B."""


F = TypeVar("F", bound=BertFinetuneSettings)


class Finetune(Estimator[F]):
    #: Whether the backbone's own weights stay as they are.
    frozen: ClassVar[bool]

    @abstractmethod
    def trainable(self) -> Any:
        """The backbone, with the layers above `lower` ready to be trained."""

    @cached_property
    def lower(self) -> Lower:
        settings, context = self.settings, self.context
        note_stand_in(settings.backbone, context)
        backbone = Backbone(settings.backbone, "text", context, frozen=self.frozen)
        return Lower(backbone, settings.layers, settings.max_tokens, context)

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        upper, how = Upper(self.trainable(), self.lower), (self.settings, self.context)
        kind = ChangeHead if self.context.task == "change" else StateHead
        self._prepare(samples)
        untuned = infer(upper, samples, lambda batch: self._read(upper, batch), *how)
        head = kind(torch.from_numpy(untuned), self.settings.dropout)
        model = nn.ModuleList([upper, head])

        def logits(batch: Sequence[Sample]) -> Tensor:
            return head(self._read(upper, batch))

        def loss(people: list[list[Sample]]) -> Tensor:
            batch = [sample for person in people for sample in person]
            return label_loss(logits(batch).float(), batch)

        people, settings = self._by_person(samples)
        train(model, people, loss, settings, self.context)

        def predict(unseen: Sequence[Sample]) -> np.ndarray:
            self._prepare(unseen)
            return softmax(infer(model, unseen, logits, *how), axis=1)

        return predict

    def _texts(self, sample: Sample) -> list[str]:
        """Oldest first. A history passes over visits without words; elsewhere they read as "."."""
        if self.context.task == "change":
            return [visit.text or "." for visit in (*sample.earlier, sample)]
        earlier = sample.earlier if self.settings.history else ()
        return [visit.text for visit in (*earlier, sample) if visit.sentences] or ["."]

    def _prepare(self, samples: Sequence[Sample]) -> None:
        self.lower.prepare({text for sample in samples for text in self._texts(sample)})

    def _read(self, upper: Upper, samples: Sequence[Sample]) -> Tensor:
        """A vector for each sample: the mean of its history, or its pair's difference."""
        texts = [self._texts(sample) for sample in samples]
        distinct = list(dict.fromkeys(text for own in texts for text in own))
        vectors = dict(zip(distinct, upper(distinct), strict=True))
        visits = [torch.stack([vectors[text] for text in own]) for own in texts]
        if self.context.task == "change":
            return torch.stack([later - earlier for earlier, later in visits])
        return torch.stack([history.mean(0) for history in visits])

    def _by_person(self, samples: Sequence[Sample]) -> tuple[list[list[Sample]], Training]:
        """Batches hold whole people, so a visit is read once an epoch, not once for each pair.

        Each set of augmented copies counts as one more person, which keeps batches small.
        """
        people, settings = defaultdict(list), self.settings
        for sample in samples:
            copy = sample.id.removeprefix(sample.parent) if sample.parent else ""
            people[sample.person, copy].append(sample)
        size = max(1, round(settings.batch_size * len(people) / len(samples)))
        if settings.epochs * ceil(len(people) / size) < settings.warmup_steps:
            self.context.note(
                f"Training ended within its {settings.warmup_steps} warm-up steps, short of the"
                " full learning rate. To reach it, lower warmup_steps."
            )
        return list(people.values()), settings.model_copy(update={"batch_size": size})


class BertFinetune(Finetune[BertFinetuneSettings]):
    defaults = BertFinetuneSettings()
    frozen = False

    def trainable(self) -> Any:
        backbone = self.lower.backbone
        return backbone.fresh(list(layers_of(backbone.model)[self.lower.depth :].parameters()))


class LoraFinetune(Finetune[LoraFinetuneSettings]):
    defaults = LoraFinetuneSettings()
    frozen = True

    def trainable(self) -> Any:
        model = self.lower.backbone.fresh()
        return adapt(model, layers_of(model)[self.lower.depth :], self.settings)
