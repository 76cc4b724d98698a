"""A frozen causal language model, with a few learnt vectors set before its prompt."""

from typing import Any

from peft import PromptTuningConfig, get_peft_model
from pydantic import Field, PositiveFloat, PositiveInt

from voxtrail_analytics.methods.language.answering import Answering, Question
from voxtrail_analytics.speech import hub


class PromptTuningSettings(Question):
    soft_prompt: str = Field(default="Is there a speech disorder in this text?", pattern=r"\S")
    """The words whose vectors the soft prompt starts from."""
    soft_tokens: PositiveInt = 9
    """Its length. The words are cut or repeated to fill it."""
    learning_rate: PositiveFloat = 1e-2
    clip_norm: PositiveFloat | None = 1.0


class PromptTuning(Answering[PromptTuningSettings]):
    defaults = PromptTuningSettings()

    def trainable(self) -> Any:
        config = PromptTuningConfig(
            task_type="CAUSAL_LM",
            num_virtual_tokens=self.settings.soft_tokens,
            prompt_tuning_init="TEXT",
            prompt_tuning_init_text=self.settings.soft_prompt,
            tokenizer_name_or_path=str(hub.locate(self.settings.backbone)),
        )
        return get_peft_model(self.backbone.fresh(), config)
