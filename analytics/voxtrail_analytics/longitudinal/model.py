"""A version of a study's model: its fits, its evaluation, and its life outside the study."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ConfigDict, ValidationError

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.longitudinal import storage
from voxtrail_analytics.longitudinal.activation import Activation
from voxtrail_analytics.longitudinal.card import Card
from voxtrail_analytics.longitudinal.default import Fit
from voxtrail_analytics.longitudinal.estimates import (
    Change,
    Estimate,
    estimate_changes,
    estimate_sessions,
)
from voxtrail_analytics.longitudinal.panel import Panel, Record, Schema, forward_pairs
from voxtrail_analytics.longitudinal.results import Evaluation


class TrainedModel(Record):
    """Estimates whether or not it passed its activation test: showing them is the caller's call."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    inputs: Schema
    battery: str
    code_version: str
    evaluation: Evaluation
    fit: Fit
    fold_fits: list[Fit] = []
    fold_of: dict[str, int] = {}
    external: bool = False

    @property
    def simulated(self) -> bool:
        return self.evaluation.simulated

    @property
    def people(self) -> list[str]:
        """Whose data it learnt from, for the record that an erasure needs."""
        return list(self.fold_of)

    @property
    def activation(self) -> Activation:
        return Activation.of(self.evaluation)

    @property
    def card_sections(self) -> dict[str, list[str]]:
        """The card as plain paragraphs under headings, for a page to escape and lay out."""
        return self._card().sections()

    @property
    def card(self) -> str:
        return self._card().markdown()

    def estimate(self, history: pd.DataFrame) -> list[Estimate]:
        """An estimate for each of one person's sessions, in order of time."""
        if history.empty:
            return []
        panel, fit, fold = self._prepare(history)
        return estimate_sessions(fit, panel, fold)

    def change(self, history: pd.DataFrame, to: Hashable | None = None) -> list[Change]:
        """Every forward pair of one person's sessions, or only those that end at `to`."""
        if history.empty:
            return []
        panel, fit, _ = self._prepare(history)
        first, second = forward_pairs(panel.code)
        wanted = slice(None) if to is None else second == _row(panel, to)
        return estimate_changes(fit, panel, (first[wanted], second[wanted]))

    def tested_change(self, history: pd.DataFrame) -> list[Change]:
        """`change`, without the classes or the points if they failed their own test."""
        withheld: dict[str, Any] = {}
        if not (classes := Activation.of_classes(self.evaluation).passed):
            withheld |= {"probabilities": {}, "outcome": None, "wording": None}
        if not Activation.of_points(self.evaluation).passed:
            withheld |= {"points": None, "low": None, "high": None}
            if not classes:
                withheld["abstained"] = "It has not passed the tests of change."
        return [change.model_copy(update=withheld) for change in self.change(history)]

    def between(self, history: pd.DataFrame, first: Hashable, second: Hashable) -> Change:
        """The change from one session to another, in either direction of time."""
        panel, fit, _ = self._prepare(history)
        pair = np.array([_row(panel, first)]), np.array([_row(panel, second)])
        return estimate_changes(fit, panel, pair)[0]

    def to_bytes(self) -> bytes:
        return storage.pack(self.model_dump())

    @classmethod
    def from_bytes(cls, data: bytes) -> "TrainedModel":
        try:
            return cls.model_validate(storage.unpack(data))
        except ValidationError as error:
            raise InputError(storage.NOT_A_MODEL) from error

    def portable(self) -> bytes:
        """The model for another study: no people, no fold models, and no figure of a few."""
        self._require_activation()
        results = [
            r.model_copy(update={"roc": [], "calibration": []}) for r in self.evaluation.results
        ]
        subgroups = [group for group in self.evaluation.subgroups if group.figures]
        evaluation = self.evaluation.model_copy(update={"results": results, "subgroups": subgroups})
        bare = {"evaluation": evaluation, "fold_fits": [], "fold_of": {}, "external": True}
        return self.model_copy(update=bare).to_bytes()

    @classmethod
    def from_portable(
        cls, data: bytes, *, simulated: bool, battery: str, cutoff: float | None = None
    ) -> "TrainedModel":
        """Another study's model, if it suits the study that the arguments describe."""
        model = cls.from_bytes(data)
        if not model.external or model.fold_of:
            raise InputError("This file names a study's participants. Export the model instead.")
        if model.simulated != simulated:
            raise InputError("Models never cross between simulated and real studies.")
        if model.battery != battery:
            raise InputError("This model was trained on a different battery.")
        if cutoff is not None and model.inputs.cutoff != cutoff:
            raise InputError(
                f"This model uses a cutoff of {model.inputs.cutoff:g}, not {cutoff:g}."
            )
        model._require_working_parts()
        model._require_activation()
        return model

    def _card(self) -> Card:
        return Card(
            self.inputs, self.fit, self.evaluation, self.battery, self.code_version, self.external
        )

    def _prepare(self, history: pd.DataFrame) -> tuple[Panel, Fit, int | None]:
        panel = Panel.of(history, self.inputs)
        if len(panel.people) != 1:
            raise InputError("A history holds one person's sessions.")
        fold = self.fold_of.get(panel.people[0])
        return panel, self.fit if fold is None else self.fold_fits[fold], fold

    def _require_activation(self) -> None:
        if not self.activation.passed:
            raise InputError(
                "Only a model that passed its activation test can go to another study."
            )

    def _require_working_parts(self) -> None:
        """A file from elsewhere must fail here, and not later on a participant's session."""
        try:
            encoder = self.fit.encoder
            rows = np.repeat(encoder.centre, 2, axis=0)
            typical = pd.DataFrame(rows, columns=self.inputs.columns).assign(
                person="", time=np.arange(len(rows)), channel=np.repeat(encoder.channels, 2)
            )
            with np.errstate(invalid="raise", divide="raise"):
                answers = [*self.estimate(typical), *self.change(typical)]
            numbers = [v for a in answers for v in vars(a).values() if isinstance(v, float)]
            sound = numbers and np.isfinite(numbers).all() and self.card
        except (ValueError, LookupError, TypeError, ArithmeticError) as error:
            raise InputError(storage.NOT_A_MODEL) from error
        if not sound:
            raise InputError(storage.NOT_A_MODEL)


def _row(panel: Panel, session: Hashable) -> int:
    try:
        return panel.session.tolist().index(session)
    except ValueError:
        raise InputError(f"Session {session} is not in this history.") from None
