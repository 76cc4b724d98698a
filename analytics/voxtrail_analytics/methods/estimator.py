"""The interface that every method has. Nothing here imports torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Literal,
    Self,
    TypeVar,
    get_args,
    get_origin,
)

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal.panel import CHANGES, STATES
from voxtrail_analytics.longitudinal.results import Task
from voxtrail_analytics.methods.cache import Cache
from voxtrail_analytics.methods.corpus import Sample
from voxtrail_analytics.speech.settings import SpeechSettings

if TYPE_CHECKING:
    from voxtrail_analytics.speech.kernels import Hardware

#: Samples with hidden labels in; probabilities out, samples x classes.
Predictor = Callable[[Sequence[Sample]], np.ndarray]
#: A training fold in; only the new copies out, each made by `Sample.copy`.
Augmenter = Callable[[Sequence[Sample]], Sequence[Sample]]


class Settings(BaseModel):
    """A method's settings. The docstring under a field is its help."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({k: None if v == "" else v for k, v in given.items()})
        except ValidationError as error:
            fault = error.errors()[0]
            name = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields) or "none"
                raise InputError(f"There is no setting {name}. The settings: {known}.") from None
            problem = fault["msg"].removeprefix("Value error, ").rstrip(".")
            raise InputError(f"Setting {name}: {problem}." if name else f"{problem}.") from None

    def describe(self) -> list[str]:
        """A line for each setting: as it would be typed, then its choices and its help."""
        lines = []
        for name, value in self.model_dump(mode="json").items():
            about = type(self).model_fields[name]
            choices = get_args(about.annotation) if get_origin(about.annotation) is Literal else ()
            typed = ",".join(map(str, value)) if isinstance(value, list) else value
            hints = [" | ".join(map(str, choices)), " ".join((about.description or "").split())]
            setting = f"{name}={'' if typed is None else typed}"
            lines.append(f"{setting:<32}  {'. '.join(filter(None, hints))}".rstrip())
        return lines


@dataclass
class Context:
    """What one run of one method shares among its folds."""

    task: Task = "state"
    seed: int = 0
    cache: Cache = field(default_factory=Cache)
    speech: SpeechSettings = field(default_factory=SpeechSettings.from_environment)
    notes: list[str] = field(default_factory=list)
    #: By sample id: whatever a method can tell of an answer, besides its probabilities.
    details: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def classes(self) -> int:
        return len(CHANGES if self.task == "change" else STATES)

    @cached_property
    def hardware(self) -> "Hardware":
        from voxtrail_analytics.speech.kernels import Hardware

        return Hardware.choose(self.speech)

    def note(self, text: str) -> None:
        """Something that a reader of the result must know, such as a stand-in for a model."""
        if text not in self.notes:
            self.notes.append(text)


S = TypeVar("S", bound=Settings)


class Estimator(ABC, Generic[S]):
    """Made once for a run, so it may keep frozen models. What it learns lives in the predictor."""

    defaults: ClassVar[Settings] = Settings()
    needs_audio, needs_text, needs_torch = False, True, True

    def __init__(self, settings: S, context: Context) -> None:
        self.settings, self.context = settings, context

    @abstractmethod
    def fit(self, samples: Sequence[Sample]) -> Predictor:
        """Learns afresh from one training fold. Torch has been seeded for it."""
