"""A masked language model, fine-tuned whole to put the right label word into a template."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.special import softmax
from torch import Tensor

from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Predictor
from voxtrail_analytics.methods.language.prompt import Prompted, Prompting, label_loss
from voxtrail_analytics.methods.training import infer, snapshot, train


class MaskedPromptSettings(Prompting):
    backbone: str = "google-bert/bert-base-uncased"
    """BERT, RoBERTa or another masked language model."""
    template: str = "{text} Diagnosis is {label}."
    """{label} is masked, and may stand before or after {text}."""
    labels: str = "healthy/dementia"
    """The control's word, then the impaired's."""
    voters: PositiveInt = 3
    """How many of the last epochs vote."""
    learning_rate: PositiveFloat = 2e-5
    weight_decay: NonNegativeFloat = 0.01


class MaskedPrompt(Prompted[MaskedPromptSettings]):
    defaults = MaskedPromptSettings()
    kind = "masked"

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        settings, context = self.settings, self.context
        model = self.backbone.fresh(list(self.backbone.model.parameters()))
        logits, voters = partial(self.logits, model), []

        def keep(epoch: int) -> None:
            if epoch > settings.epochs - settings.voters:
                voters.append(snapshot(model))

        def loss(batch: list[Sample]) -> Tensor:
            return label_loss(logits(batch), batch)

        train(model, samples, loss, settings, context, after_epoch=keep)

        def predict(unseen: Sequence[Sample]) -> np.ndarray:
            opinions = []
            for weights in voters:
                model.load_state_dict(weights, strict=False)
                opinions.append(softmax(infer(model, unseen, logits, settings, context), axis=1))
            return vote(np.array(opinions))

        return predict

    def logits(self, model: Any, samples: Sequence[Sample]) -> Tensor:
        """At the mask. A label of several tokens gets the mean of theirs."""
        filled = [self.prompt.fill(sample, 0) for sample in samples]
        rows = [self.backbone.mask(each.tokens, each.label) for each in filled]
        logits = self.backbone.logits(model, rows, [each.label[:1] for each in filled])
        return torch.stack([logits[:, tokens].mean(1) for tokens in self.prompt.labels], 1)


def vote(opinions: np.ndarray) -> np.ndarray:
    """Shares of the vote, from voters x samples x classes.

    The mean probability counts as one more voter. It can never outweigh a majority, but breaks
    ties, and ranks the samples that got the same votes.
    """
    votes = np.eye(opinions.shape[2])[opinions.argmax(axis=2)].sum(axis=0)
    return (votes + opinions.mean(axis=0)) / (len(opinions) + 1)
