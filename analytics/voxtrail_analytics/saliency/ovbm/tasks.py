"""The pre-training task behind each biomarker that the paper makes from a ResNet-50."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    title: str
    seconds: float
    learning_rate: float


TASKS = {
    "vocal_cords": Task("a wake word", 3, 1e-3),
    "prosody": Task("emotions", 3, 1e-4),  # the paper gives no length for this one
    "respiratory": Task("coughs", 6, 1e-4),
    "context": Task('the word "kitchen"', 3, 1e-3),
    "uniqueness": Task('the word "tipping"', 3, 1e-3),
    "inference": Task('the word "jar"', 3, 1e-3),
    "salience": Task('the word "overflow"', 3, 1e-3),
}
