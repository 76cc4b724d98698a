"""A causal language model learns to write each label's transcripts; the likelier label wins."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from pydantic import PositiveFloat
from scipy.special import softmax
from torch import Tensor
from torch.nn import functional

from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.methods.estimator import Predictor
from voxtrail_analytics.methods.language.backbone import SMOLLM
from voxtrail_analytics.methods.language.lora import Lora, adapt
from voxtrail_analytics.methods.language.prompt import LABEL, TEXT, Filled, Prompted, Prompting
from voxtrail_analytics.methods.training import infer, train


class ConditionalSettings(Prompting, Lora):
    backbone: str = SMOLLM
    """Any causal language model. The paper's is LLaMA-2 7B."""
    template: str = "{label} {text}"
    """Only the tokens of {text} are learnt and scored."""
    labels: str = (
        "There is no speech disorder in the following passage."
        "/The following passage has a speech disorder."
    )
    """The control's statement, then the impaired's."""
    learning_rate: PositiveFloat = 3e-4
    clip_norm: PositiveFloat | None = 1.0

    slots = (LABEL, TEXT)


class Conditional(Prompted[ConditionalSettings]):
    defaults = ConditionalSettings()
    kind = "causal"

    def fit(self, samples: Sequence[Sample]) -> Predictor:
        plain, how = self.backbone.fresh(), (self.settings, self.context)
        model = adapt(plain, plain.base_model, self.settings)

        def loss(batch: list[Filled]) -> Tensor:
            lengths = torch.tensor([max(1, len(each.text)) for each in batch])
            return -(self.log_likelihood(model, batch).cpu() / lengths).mean()

        train(model, [self.prompt.fill(each, each.label or 0) for each in samples], loss, *how)

        def predict(unseen: Sequence[Sample]) -> np.ndarray:
            filled = [self.prompt.fill(each, label) for each in unseen for label in (0, 1)]
            scores = infer(model, filled, lambda batch: self.log_likelihood(model, batch), *how)
            return softmax(scores.reshape(-1, 2), axis=1)

        return predict

    def log_likelihood(self, model: Any, batch: Sequence[Filled]) -> Tensor:
        """Of each text, given what stands before it."""
        before = [[at - 1 for at in each.text] for each in batch]
        logits = self.backbone.logits(model, [each.tokens for each in batch], before)
        said = [each.tokens[at] for each in batch for at in each.text]
        targets = torch.tensor(said, dtype=torch.long, device=logits.device)
        surprise = functional.cross_entropy(logits, targets, reduction="none")
        return -torch.stack([each.sum() for each in surprise.split(list(map(len, before)))])
