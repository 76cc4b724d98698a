"""What the methods benchmark runs: each method, with any change from its paper's settings."""

from dataclasses import dataclass, field
from typing import Any

from voxtrail_analytics.longitudinal.results import Task


@dataclass(frozen=True)
class Row:
    method: str
    settings: dict[str, Any] = field(default_factory=dict)
    task: Task = "state"
    augment: tuple[str, ...] = ()
    people: int = 48
    visits: int = 1
    sentences: int = 2
    weak: bool = False  # its paper found it weak, so its accuracy is reported without a target
    leak: bool = False  # also run with visits dealt into folds singly, which the check must catch

    @property
    def given(self) -> dict[str, Any]:
        return self.settings | ({"augment": ",".join(self.augment)} if self.augment else {})

    @property
    def title(self) -> str:
        changes = [f"{key}={value}" for key, value in self.given.items()]
        return " ".join([self.method, *["(change)"] * (self.task == "change"), *changes])


_PLAINEST = {"bert": False, "graph": "dependency", "layers": 1}
_INPUTS = ("text", "audio", "text+time", "audio+time", "audio+text", "audio+text+time")

LEARNING = [
    Row("ad-gnn", visits=4, sentences=1),
    # With six visits, nearly every one would have another of its person's in the other fold.
    Row("ad-gnn", _PLAINEST, visits=6, sentences=1, leak=True),
    Row("ad-gnn", {"graph": "dynamic", "gnn": "ggnn", "layers": 1}),
    Row("ad-gnn", {"gnn": "none"}),
    Row("speech-encoder"),
    Row("fusion"),
    Row("fusion", {"fusion": "cross"}),
    Row("clippo"),
    *(Row("sentence-lstm", {"inputs": inputs}) for inputs in _INPUTS),
    Row("ovbm"),
    *(
        Row(method, task=task, visits=2)
        for method in ("bert-finetune", "lora-finetune")
        for task in ("state", "change")
    ),
    # Fewer than the default 10 epochs, only to save time.
    Row("masked-prompt", {"epochs": 4}),
    Row("lora-prompt", {"epochs": 4}),
    Row("conditional", {"epochs": 3}, weak=True),
    Row("prompt-tuning", {"epochs": 3}, weak=True),
    Row("sentence-lstm", augment=("synonyms", "masked-lm", "deletion")),
    Row("sentence-lstm", augment=("paraphrase",)),
]
# A picture description has about 100 words, which is 14 sentences. Recordings are much shorter
# than real ones, to save time. That shrinks the encoder's share, and so understates the gain.
CACHING = [
    Row("speech-encoder", people=10),
    Row("sentence-lstm", {"inputs": "audio"}, people=10),
    Row("ovbm", people=10),
    Row("clippo", people=10),
    Row("fusion", people=10),
    Row("ad-gnn", people=10, sentences=14),
    Row("bert-finetune", people=10, sentences=14),
]
