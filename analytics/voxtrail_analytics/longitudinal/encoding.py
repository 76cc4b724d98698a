"""From raw features to what the default model weighs: a level and today's departure from it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.linalg import svds

from voxtrail_analytics.longitudinal.history import estimate_drift, follow
from voxtrail_analytics.longitudinal.panel import Panel, Schema
from voxtrail_analytics.longitudinal.ridge import weigh

# Fewer people than this give neither a usable average nor an anonymous one.
MIN_PEOPLE = 5
CLIP = 4.0
GAP_WEIGHT = 2.0  # puts a 0/1 flag on the scale of a standardised feature
BLOCK_VARIANCE = 3.0  # a block starts with the say of three features, however wide it is
PEOPLE_A_COMPONENT = 5
MAX_COMPONENTS = 32
MIN_RELIABILITY = 0.3


@dataclass(frozen=True)
class Encoder:
    channels: list[str]
    centre: np.ndarray  # channel x column; NaN where too few people gave the column
    scale: np.ndarray
    presence: np.ndarray  # channel x feature: the share of sessions that have it
    gapped: np.ndarray  # the features whose absence is itself a signal
    projections: list[np.ndarray]
    drift: np.ndarray

    @classmethod
    def fit(cls, panel: Panel, severity: np.ndarray) -> "Encoder":
        """`severity` is standardised. It tells who uses a channel from what the channel does."""
        known, severity = panel.take(panel.labelled), severity[panel.labelled]
        narrow = len(panel.schema.features)
        seen = ~np.isnan(known.values)
        channels = np.unique(known.channel).tolist()
        on = [known.channel == channel for channel in channels]
        enough = np.array([_people(seen[rows], known.code[rows]) >= MIN_PEOPLE for rows in on])
        place = np.searchsorted(channels, known.channel)
        seen &= enough[place]

        centre = np.where(enough, _centres(known, seen, place, severity), np.nan)
        centred = np.where(seen, known.values - centre[place], 0)
        spread = np.sqrt((centred**2).sum(axis=0) / np.maximum(seen.sum(axis=0), 1))
        constant = spread <= 1e-9 * np.abs(np.nan_to_num(centre)).max(axis=0)
        scale = np.where(constant, 1, spread)
        standard = np.clip(centred / scale, -CLIP, CLIP)
        absent = (~seen & enough[place])[:, :narrow]
        encoder = cls(
            channels=channels,
            centre=centre,
            scale=scale,
            presence=np.array([seen[rows, :narrow].mean(axis=0) for rows in on]),
            gapped=np.flatnonzero(_people(absent, known.code) >= MIN_PEOPLE),
            projections=[
                _projection(standard[:, span], seen[:, span].any(axis=1), known.code)
                for span in panel.schema.spans
            ],
            drift=np.empty(0),
        )
        drift = estimate_drift(encoder.signals(panel), panel.time, panel.track)
        return replace(encoder, drift=drift)

    def encode(self, panel: Panel) -> tuple[np.ndarray, np.ndarray]:
        """Two designs: level and departure from the history, and the session on its own."""
        signals = self.signals(panel)
        level = follow(signals, panel.time, panel.track, self.drift)
        return np.hstack([level, np.nan_to_num(signals - level)]), np.nan_to_num(signals)

    def signals(self, panel: Panel) -> np.ndarray:
        """Standardised features, flags for their gaps, and each block's components."""
        standard = np.clip(self._standardise(panel), -CLIP, CLIP)
        narrow = standard[:, : len(panel.schema.features)]
        # Against the channel's usual share, so that what a channel never gives is no signal.
        usual = self._by_channel(self.presence, panel)[:, self.gapped]
        parts = [narrow, GAP_WEIGHT * (usual - ~np.isnan(narrow[:, self.gapped]))]
        for span, projection in zip(panel.schema.spans, self.projections, strict=True):
            components = weigh(np.nan_to_num(standard[:, span]), projection)
            components[np.isnan(standard[:, span]).all(axis=1)] = np.nan
            parts.append(components)
        return np.hstack(parts)

    def sources(self, schema: Schema) -> np.ndarray:
        """For each signal, its position in `schema.sources`."""
        narrow = len(schema.features)
        blocks = [np.full(len(p), narrow + i) for i, p in enumerate(self.projections)]
        return np.concatenate([np.arange(narrow), self.gapped, *blocks])

    def objections(self, panel: Panel) -> list[str | None]:
        """For each session, why it is too poor to estimate, if it is."""
        standard = self._standardise(panel)
        narrow = len(panel.schema.features)
        usual = self._by_channel(self.presence, panel).sum(axis=1)
        seen = ~np.isnan(standard)
        # Audio is optional wherever there are item scores, so they alone decide.
        judged = slice(narrow or None)
        count = seen[:, judged].sum(axis=1)
        reasons = {
            "The model has seen too few people on this channel.": np.isnan(
                self._by_channel(self.centre, panel)
            ).all(axis=1),
            "Under half of the usual measures are present.": (count < usual / 2)
            | ~seen.any(axis=1),
            "Most measures lie far outside the model's training data.": (
                (np.abs(standard[:, judged]) > CLIP).sum(axis=1) > count / 2
            ),
        }
        first = np.select(list(reasons.values()), list(reasons), "")
        return [reason or None for reason in first.tolist()]

    def _standardise(self, panel: Panel) -> np.ndarray:
        return (panel.values - self._by_channel(self.centre, panel)) / self.scale

    def _by_channel(self, table: np.ndarray, panel: Panel) -> np.ndarray:
        rows = np.full((len(panel), table.shape[1]), np.nan)
        for channel, row in zip(self.channels, table, strict=True):
            rows[panel.channel == channel] = row
        return rows


def _people(mask: np.ndarray, code: np.ndarray) -> np.ndarray:
    """How many people have each column true in some session."""
    return np.logical_or.reduceat(mask, np.unique(code, return_index=True)[1]).sum(axis=0)


def _centres(known: Panel, seen: np.ndarray, place: np.ndarray, severity: np.ndarray) -> np.ndarray:
    """What an average person would give on each channel, by analysis of covariance.

    Plain channel means would erase real impairment wherever impaired people favour one channel.
    So, in part, would a slope flattened by the labels' noise: a person's other labels serve as
    its instrument.
    """
    sessions = np.bincount(known.code)[known.code]
    others = np.bincount(known.code, severity)[known.code] - severity
    instrument = np.where(sessions > 1, others / np.maximum(sessions - 1, 1), severity)
    on = np.eye(place.max() + 1)[place].T

    def means(column: np.ndarray) -> np.ndarray:
        return on @ np.where(seen, column, 0) / np.maximum(on @ seen, 1)

    def moment(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.where(seen, (first - means(first)[place]) * second, 0).sum(axis=0)

    severity, instrument = severity[:, None], instrument[:, None]
    # Labels that hardly agree with each other are a weak instrument, and would inflate the slope.
    strength = np.maximum(
        moment(severity, instrument), MIN_RELIABILITY * moment(severity, severity)
    )
    return means(known.values) - means(severity) * moment(known.values, instrument) / (strength + 1)


def _projection(block: np.ndarray, present: np.ndarray, code: np.ndarray) -> np.ndarray:
    """The block's leading principal axes, as many as its number of people can support."""
    block = block[present]
    supported = len(np.unique(code[present])) // PEOPLE_A_COMPONENT
    count = min(supported, MAX_COMPONENTS, block.shape[1])
    if not count or not block.any():
        return np.zeros((1, block.shape[1]))
    if count == block.shape[1]:
        axes = np.eye(count)
    else:
        axes = svds(block, count, tol=1e-3, random_state=0)[2]
    return axes * np.sqrt(BLOCK_VARIANCE * len(block) / ((block @ axes.T) ** 2).sum())
