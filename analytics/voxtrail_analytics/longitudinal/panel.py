"""A frame of sessions, checked once and laid out as arrays in order of person and time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, FiniteFloat

from voxtrail_analytics.errors import InputError

STATES = ("above", "below")
CHANGES = ("improved", "no_change", "decline")
DEMOGRAPHICS = ("age", "sex", "education")
OUTCOMES = ("score", "label")

MAX_FEATURES = 300
MAX_CHANNELS = 50
MAX_SESSIONS_A_PERSON = 500
MAX_PAIRS = 2_000_000
MAX_MAGNITUDE = 1e30


class Record(BaseModel):
    """An immutable result that turns into JSON."""

    model_config = ConfigDict(frozen=True)


class Schema(Record):
    """Which columns a model reads. A block is a wide vector, compressed and explained as one."""

    features: tuple[str, ...] = ()
    blocks: dict[str, tuple[str, ...]] = {}
    cutoff: FiniteFloat = 26

    @property
    def columns(self) -> list[str]:
        return [*self.features, *(name for block in self.blocks.values() for name in block)]

    @property
    def sources(self) -> list[str]:
        """The names that contributions carry."""
        return [*self.features, *self.blocks]

    @property
    def spans(self) -> list[slice]:
        """Where each block lies among the columns."""
        edges = np.cumsum([len(self.features), *map(len, self.blocks.values())]).tolist()
        return [slice(edges[i], edges[i + 1]) for i in range(len(self.blocks))]


@dataclass(frozen=True)
class Panel:
    schema: Schema
    session: np.ndarray
    person: np.ndarray
    time: np.ndarray
    channel: np.ndarray
    values: np.ndarray
    score: np.ndarray
    label: np.ndarray
    demographics: pd.DataFrame

    @classmethod
    def of(cls, frame: pd.DataFrame, schema: Schema) -> "Panel":
        """A feature that the frame lacks is missing throughout, as audio is for most people."""
        _check_schema(schema)
        for name in ("person", "time"):
            if name not in frame or frame[name].isna().any():
                raise InputError(f"Every session needs a {name}.")
        person = frame["person"].astype(str).to_numpy(str)
        time = _numbers(frame, ["time"])[:, 0]
        order = np.lexsort((time, person))
        score, label = _numbers(frame, list(OUTCOMES))[order].T
        if not np.isin(label[~np.isnan(label)], (0, 1)).all():
            raise InputError("A label must be 1 (impaired), 0 or empty.")
        channel = frame.get("channel", pd.Series("", frame.index)).astype("string").fillna("")
        panel = cls(
            schema=schema,
            session=frame.index.to_numpy(object)[order],
            person=person[order],
            time=time[order],
            channel=channel.to_numpy(str)[order],
            values=_numbers(frame, schema.columns)[order],
            score=score,
            label=label,
            demographics=frame.filter(DEMOGRAPHICS).iloc[order].dropna(axis=1, how="all"),
        )
        _check_size(panel)
        return panel

    def __len__(self) -> int:
        return len(self.time)

    def take(self, rows: np.ndarray) -> "Panel":
        """The sessions that a mask picks."""
        arrays = ("session", "person", "time", "channel", "values", "score", "label")
        picked = {name: getattr(self, name)[rows] for name in arrays}
        return Panel(self.schema, demographics=self.demographics[rows], **picked)

    def blind(self) -> "Panel":
        """The same sessions without their labels, as an estimator under test gets them."""
        unknown = np.full(len(self), np.nan)
        return replace(self, score=unknown, label=unknown)

    def of_labelled_people(self) -> "Panel":
        """Their unlabelled sessions stay, since those are history for the labelled ones."""
        return self.take(np.isin(self.code, self.code[self.labelled]))

    @cached_property
    def people(self) -> np.ndarray:
        return np.unique(self.person)

    @cached_property
    def code(self) -> np.ndarray:
        """Each session's person, as a position in `people`."""
        return np.searchsorted(self.people, self.person)

    @cached_property
    def track(self) -> np.ndarray:
        """One number for each person and channel: sessions compare only within a track."""
        channel = np.unique(self.channel, return_inverse=True)[1]
        return np.unique(self.code * MAX_CHANNELS + channel, return_inverse=True)[1]

    @cached_property
    def below(self) -> np.ndarray:
        """1 for impaired, 0 for not, NaN without a label. A diagnosis outranks a total."""
        by_score = np.where(np.isnan(self.score), np.nan, self.score < self.schema.cutoff)
        return np.where(np.isnan(self.label), by_score, self.label)

    @cached_property
    def labelled(self) -> np.ndarray:
        return ~np.isnan(self.below)

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The earlier and the later row of each forward pair within a track."""
        earlier, later = forward_pairs(self.code)
        alike = self.track[earlier] == self.track[later]
        return earlier[alike], later[alike]

    @cached_property
    def change(self) -> np.ndarray:
        """Each pair's position in `CHANGES`, or NaN if either session has no label."""
        earlier, later = self.pairs
        return 1 + self.below[later] - self.below[earlier]

    def person_means(self, values: np.ndarray) -> np.ndarray:
        """Each person's mean of the values that are known."""
        return pd.Series(values).groupby(self.code).mean().to_numpy()


def forward_pairs(code: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of rows i < j that share a value of the sorted `code`, by j and then i."""
    first = np.searchsorted(code, code)
    before = np.arange(len(code)) - first
    later = np.repeat(np.arange(len(code)), before)
    offset = np.arange(len(later)) - np.repeat(np.cumsum(before) - before, before)
    return first[later] + offset, later


def _numbers(frame: pd.DataFrame, columns: list[str]) -> np.ndarray:
    try:
        values = frame.reindex(columns=columns).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Times, features and labels must be numbers: {error}") from error
    if (absurd := (np.abs(values) > MAX_MAGNITUDE).any(axis=0)).any():
        raise InputError(f"Column {columns[absurd.argmax()]} holds an infinite or absurd value.")
    return values


def _check_schema(schema: Schema) -> None:
    columns = schema.columns
    if not columns or not all(schema.blocks.values()):
        raise InputError("A model needs at least one feature, and so does each block.")
    if len(set(columns)) < len(columns) or len(set(schema.sources)) < len(schema.sources):
        raise InputError("A feature or a block is named twice.")
    if leaked := set(columns) & set(OUTCOMES):
        raise InputError(f"The {leaked.pop()} is what is estimated, so it cannot be a feature.")
    if len(schema.features) > MAX_FEATURES:
        raise InputError(f"Over {MAX_FEATURES} features: put wide vectors in blocks.")


def _check_size(panel: Panel) -> None:
    sessions = np.bincount(panel.code)
    if sessions.max(initial=0) > MAX_SESSIONS_A_PERSON:
        raise InputError(f"One person has over {MAX_SESSIONS_A_PERSON} sessions.")
    if (sessions * (sessions - 1) // 2).sum() > MAX_PAIRS:
        raise InputError(f"These sessions make over {MAX_PAIRS:,} pairs.")
    if len(np.unique(panel.channel)) > MAX_CHANNELS:
        raise InputError(f"These sessions use over {MAX_CHANNELS} channels.")
