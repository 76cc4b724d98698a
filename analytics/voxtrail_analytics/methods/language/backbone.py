"""A pre-trained language model with its tokenizer, loaded once and run in batches."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from itertools import accumulate, pairwise
from typing import Any, Literal

import torch
from torch import Tensor, nn
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_MASKED_LM_MAPPING,
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoTokenizer,
)

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.estimator import Context
from voxtrail_analytics.methods.training import autocast
from voxtrail_analytics.speech import hub

Kind = Literal["masked", "causal", "text"]
Tokens = Sequence[int]

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"

_LOADERS = {"masked": AutoModelForMaskedLM, "causal": AutoModelForCausalLM, "text": AutoModel}
_EXAMPLES = {"masked": "BERT or RoBERTa", "causal": "LLaMA or SmolLM", "text": "BERT or LLaMA"}


class Backbone:
    """`frozen` promises that its own weights are never trained, so they may be bfloat16."""

    def __init__(self, name: str, kind: Kind, context: Context, *, frozen: bool) -> None:
        config = hub.load(AutoConfig, name)
        if not _is_of_kind(config, kind):
            raise InputError(f"{name} is not a {kind} language model, such as {_EXAMPLES[kind]}.")
        self.name, self.device = name, context.hardware.device
        with autocast(context):
            halved = frozen and torch.is_autocast_enabled(self.device.type)
        dtype = torch.bfloat16 if halved else torch.float32
        with torch.random.fork_rng():  # so that the fold which loads it draws as any other would
            self.model, _ = hub.load_network(_LOADERS[kind], name, dtype=dtype)
        self.model.to(self.device).requires_grad_(False)
        self.model.config.use_cache = False
        self.tokenizer = hub.load(AutoTokenizer, name)
        self.longest = min(
            self.tokenizer.model_max_length, getattr(config, "max_position_embeddings", 2**20)
        )

    def fresh(self, trained: Collection[nn.Parameter] = ()) -> Any:
        """A model for one fold: copies of the weights to be trained, and the rest shared."""
        own = set(map(id, trained))
        weights = {
            id(weight): nn.Parameter(weight.clone()) if id(weight) in own else weight
            for weight in self.model.parameters()
        }
        return deepcopy(self.model, weights)

    def encode(self, parts: Sequence[str]) -> tuple[list[int], list[range]]:
        """The tokens of the parts run together, and where each part lies among them.

        A part that spells a special token, such as [MASK], stays text.
        """
        encoded = self.tokenizer(
            "".join(parts), return_offsets_mapping=True, split_special_tokens=True
        )
        places = []
        for start, stop in pairwise(accumulate(map(len, parts), initial=0)):
            inside = [
                at
                for at, (first, last) in enumerate(encoded["offset_mapping"])
                if max(first, start) < min(last, stop)
            ]
            places.append(range(inside[0], inside[-1] + 1) if inside else range(0))
        return encoded["input_ids"], places

    def mask(self, tokens: Tokens, place: range) -> list[int]:
        """One mask in the place of those tokens."""
        return [*tokens[: place.start], self.tokenizer.mask_token_id, *tokens[place.stop :]]

    def pad(self, rows: Sequence[Tokens]) -> dict[str, Tensor]:
        """A model's inputs, padded on the right and only as far as the longest row."""
        tokens = [torch.tensor(row, device=self.device) for row in rows]
        padding = self.tokenizer.pad_token_id or 0
        return {
            "input_ids": nn.utils.rnn.pad_sequence(tokens, True, padding),
            "attention_mask": nn.utils.rnn.pad_sequence(list(map(torch.ones_like, tokens)), True),
        }

    def logits(self, model: Any, rows: Sequence[Tokens], places: Sequence[Sequence[int]]) -> Tensor:
        """The vocabulary's logits at each row's places, one after another.

        Elsewhere they are never computed: the output layer is a fifth of a small model.
        """
        inputs = self.pad(rows)
        width = inputs["input_ids"].shape[1]
        row = [number for number, own in enumerate(places) for _ in own]
        column = [place - width for own in places for place in own]  # a soft prompt comes first
        with model.get_output_embeddings().register_forward_pre_hook(
            lambda _, given: given[0][row, column]
        ):
            return model(**inputs).logits.float()


def note_stand_in(name: str, context: Context) -> None:
    if name == SMOLLM:
        context.note(f"{SMOLLM} stands in for the paper's LLaMA-2 7B, which is 50 times its size.")


def _is_of_kind(config: Any, kind: Kind) -> bool:
    masked = type(config) in MODEL_FOR_MASKED_LM_MAPPING
    # BERT loads as a causal model too, but would see the words that it is to predict.
    causal = type(config) in MODEL_FOR_CAUSAL_LM_MAPPING and not masked
    kinds = {"masked": masked, "causal": causal, "text": masked or causal}
    return kinds[kind] and not config.is_encoder_decoder
