"""Every method by name. A method's module is imported only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.methods.extras import needing_extra

if TYPE_CHECKING:
    from voxtrail_analytics.methods.estimator import Context, Estimator

_BOTH = ("state", "change")


@dataclass(frozen=True)
class Method:
    name: str
    where: str  # module:class, within this package
    reads: str
    summary: str
    tasks: tuple[str, ...] = ("state",)

    def load(self) -> "type[Estimator[Any]]":
        with needing_extra():
            return resolve_name(f"{__package__}.{self.where}")

    def build(self, given: Mapping[str, Any], context: "Context") -> "Estimator[Any]":
        if context.task not in self.tasks:
            able = ", ".join(name for name, each in METHODS.items() if context.task in each.tasks)
            raise InputError(f"{self.name} does not estimate {context.task}. These do: {able}.")
        estimator = self.load()
        with needing_extra():
            return estimator(estimator.defaults.parse(given), context)


def _by_name(*methods: Method) -> dict[str, Method]:
    return {method.name: method for method in methods}


METHODS = _by_name(
    Method("ad-gnn", "ad_gnn:AdGnn", "text", "A BiLSTM and a graph network over the words"),
    Method("speech-encoder", "speech_encoder:SpeechEncoder", "audio", "A frozen speech encoder"),
    Method("fusion", "fusion:Fusion", "both", "AD-GNN joined with the speech encoder"),
    Method("clippo", "clippo:Clippo", "both", "Real speech contrasted with synthesised speech"),
    Method(
        "sentence-lstm",
        "sentence_lstm:SentenceLstm",
        "either",
        "Each sentence's word vectors, sound and word times",
    ),
    Method(
        "masked-prompt", "language.masked_prompt:MaskedPrompt", "text", "BERT fills in a label word"
    ),
    Method(
        "lora-prompt",
        "language.lora_prompt:LoraPrompt",
        "text",
        "A prompted causal model, with LoRA",
    ),
    Method(
        "prompt-tuning",
        "language.prompt_tuning:PromptTuning",
        "text",
        "A causal model's soft prompt",
    ),
    Method(
        "conditional", "language.conditional:Conditional", "text", "The likelihood under each label"
    ),
    Method(
        "bert-finetune",
        "language.finetune:BertFinetune",
        "text",
        "BERT fine-tuned on histories or pairs of visits",
        _BOTH,
    ),
    Method(
        "lora-finetune",
        "language.finetune:LoraFinetune",
        "text",
        "A causal model with LoRA, on histories or pairs of visits",
        _BOTH,
    ),
    Method("ovbm", "ovbm:Ovbm", "audio", "The Open Voice Brain Model"),
)
CONTROLS = _by_name(
    Method("majority", "controls:Majority", "nothing", "Control: the commonest class", _BOTH),
    Method("word-count", "controls:WordCount", "text", "Control: how much was said", _BOTH),
    Method("silence-only", "controls:SilenceOnly", "audio", "Control: the pauses alone", _BOTH),
)


def find(name: str) -> Method:
    if not (method := (METHODS | CONTROLS).get(name)):
        raise InputError(f"There is no method {name!r}. Use {', '.join(METHODS | CONTROLS)}.")
    return method
