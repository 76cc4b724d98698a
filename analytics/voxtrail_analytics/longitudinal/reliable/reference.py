"""How stable people score, and how much their scores move from one sitting to the next."""

from functools import cached_property
from hashlib import sha256
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from .session import ITEMS

_EACH_ITEM = Field(min_length=len(ITEMS), max_length=len(ITEMS))
Vector = Annotated[tuple[FiniteFloat, ...], _EACH_ITEM]
Matrix = Annotated[tuple[Vector, ...], _EACH_ITEM]


class Reference(BaseModel, frozen=True):
    """Figures for the items, in points. Those of any domain or composite follow from them.

    Keeping covariances, not one reliability a domain, gives the right standard error for
    whichever items two sessions happen to share.
    """

    format: Literal[1] = 1
    kind: Literal["borrowed", "frozen"]
    group: str = ""  # the stable group's name
    people: int = 0
    sessions: int = 0
    means: Vector  # at a first sitting
    stable: Matrix  # covariance between people's true scores
    noise: Matrix  # covariance within one person, from sitting to sitting
    practice: tuple[Vector, ...]  # gain at the second sitting, the third...; the last one lasts
    forms: dict[str, Vector] = {}  # how much easier each form is than the average one

    @property
    def label(self) -> str:
        """Where the figures come from, for any page that shows a result based on them."""
        if self.kind == "borrowed":
            return "Borrowed figures: from similar tests or assumed, not measured on this battery"
        return f"Frozen from {self.group}: {self.people} people, {self.sessions} sessions"

    @cached_property
    def fingerprint(self) -> str:
        return sha256(self.model_dump_json().encode()).hexdigest()[:12]

    @cached_property
    def arrays(self) -> "Arrays":
        return Arrays(self)


class Arrays:
    """A reference in the form that the arithmetic uses."""

    def __init__(self, reference: Reference) -> None:
        self.means = np.array(reference.means)
        self.noise = np.array(reference.noise)
        self.total = np.array(reference.stable) + self.noise
        self._practice = np.array([np.zeros(len(ITEMS)), *reference.practice])
        self._forms = {form: np.array(effect) for form, effect in reference.forms.items()}

    def advantage(self, exposure: int, form: str | None) -> np.ndarray:
        """The points that practice and an easy form add to a sitting."""
        practice = self._practice[min(exposure, len(self._practice) - 1)]
        return practice + self._forms.get(form or "", 0.0)
