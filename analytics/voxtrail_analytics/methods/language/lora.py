"""Low-rank adapters, as every method here adds them."""

from typing import Any

from pydantic import PositiveInt
from torch import nn
from transformers.pytorch_utils import Conv1D

from voxtrail_analytics.methods.estimator import Settings


class Lora(Settings):
    rank: PositiveInt = 8
    alpha: PositiveInt = 16
    """An adapter's output is scaled by alpha / rank."""


def adapt(model: Any, part: nn.Module, settings: Lora) -> Any:
    """Puts an adapter beside each linear layer in a part of the model."""
    from peft import LoraConfig, get_peft_model

    linear = {each for each in part.modules() if isinstance(each, nn.Linear | Conv1D)}
    config = LoraConfig(
        r=settings.rank,
        lora_alpha=settings.alpha,
        target_modules=[name for name, each in model.named_modules() if each in linear],
        fan_in_fan_out=any(isinstance(each, Conv1D) for each in linear),  # as GPT-2 stores them
    )
    return get_peft_model(model, config)
