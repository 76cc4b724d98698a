"""A causal language model, taught through LoRA to answer a fixed question."""

from typing import Any

from pydantic import PositiveFloat

from voxtrail_analytics.methods.language.answering import Answering, Question
from voxtrail_analytics.methods.language.lora import Lora, adapt


class LoraPromptSettings(Question, Lora):
    learning_rate: PositiveFloat = 3e-4
    clip_norm: PositiveFloat | None = 1.0


class LoraPrompt(Answering[LoraPromptSettings]):
    defaults = LoraPromptSettings()

    def trainable(self) -> Any:
        model = self.backbone.fresh()
        return adapt(model, model.base_model, self.settings)
