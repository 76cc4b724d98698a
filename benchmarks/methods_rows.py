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
    folds: int = 2
    weak: bool = False  # its paper found it weak, so its accuracy is reported without a target

    @property
    def given(self) -> dict[str, Any]:
        return self.settings | ({"augment": ",".join(self.augment)} if self.augment else {})

    @property
    def title(self) -> str:
        changes = [f"{key}={value}" for key, value in self.given.items()]
        return " ".join([self.method, *["(change)"] * (self.task == "change"), *changes])


_INPUTS = ("text", "audio", "text+time", "audio+time", "audio+text", "audio+text+time")

ROWS = [
    # With two visits each, a person who crossed the folds would lift the shuffled accuracy.
    Row("ad-gnn", visits=2),
    Row("ad-gnn", {"bert": False, "graph": "dependency", "layers": 1}),
    Row("ad-gnn", {"graph": "dynamic", "gnn": "ggnn", "layers": 1}),
    Row("ad-gnn", {"gnn": "none"}),
    Row("speech-encoder"),
    Row("fusion"),
    Row("fusion", {"fusion": "cross"}),
    Row("clippo"),
    *(Row("sentence-lstm", {"inputs": inputs}) for inputs in _INPUTS),
    Row("ovbm"),
]
FROZEN = [
    Row("speech-encoder"),
    Row("sentence-lstm", {"inputs": "audio"}),
    Row("ovbm"),
    Row("clippo"),
    Row("fusion"),
    Row("ad-gnn"),
]
