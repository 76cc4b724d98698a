"""A causal language model that reads a transcript and a question, and answers with a label."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

from scipy.special import softmax
from torch import Tensor

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Predictor
from voxtrail_analytics.methods.language.backbone import SMOLLM
from voxtrail_analytics.methods.language.prompt import (
    LABEL,
    TEXT,
    Prompted,
    Prompting,
    label_loss,
)
from voxtrail_analytics.methods.training import infer, train


class Question(Prompting):
    backbone: str = SMOLLM
    """Any causal language model. The paper's is LLaMA-2 7B."""
    template: str = (
        "Input: {text} Instruction: Is there a speech disorder to the above text? Response: {label}"
    )
    """The model answers at {label}."""
    labels: str = "No speech disorder/Presence of speech disorder"
    """The control's answer, then the impaired's."""

    slots = (TEXT, LABEL)


Q = TypeVar("Q", bound=Question)


class Answering(Prompted[Q]):
    kind = "causal"

    @abstractmethod
    def trainable(self) -> Any:
        """The backbone, with new parts to be trained."""

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        model, how = self.trainable(), (self.settings, self.context)
        logits = partial(self.logits, model)
        train(model, samples, lambda batch: label_loss(logits(batch), batch), *how)
        return lambda unseen: softmax(infer(model, unseen, logits, *how), axis=1)

    def logits(self, model: Any, samples: Sequence[Sample]) -> Tensor:
        """Of the token at which the answers part, so that one pass serves both."""
        filled = [self.prompt.fill(sample, 0) for sample in samples]
        rows = [each.tokens[: each.label.start + self._shared] for each in filled]
        logits = self.backbone.logits(model, rows, [[len(row) - 1] for row in rows])
        return logits[:, [tokens[self._shared] for tokens in self.prompt.labels]]

    @cached_property
    def _shared(self) -> int:
        """How many tokens the answers begin with in common."""
        for at, (one, other) in enumerate(zip(*self.prompt.labels, strict=False)):
            if one != other:
                return at
        raise InputError(f"Of the labels {self.settings.labels}, one is the start of the other.")
