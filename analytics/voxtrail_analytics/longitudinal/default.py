"""Voxtrail's default estimator, as fitted on one set of people."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from voxtrail_analytics.longitudinal.change import Crossing, Pairs, Shift, fit_within, merge
from voxtrail_analytics.longitudinal.encoding import MIN_PEOPLE, Encoder
from voxtrail_analytics.longitudinal.folds import Guesses, Predictions
from voxtrail_analytics.longitudinal.panel import Panel
from voxtrail_analytics.longitudinal.ridge import weigh
from voxtrail_analytics.longitudinal.state import Detector, Gauge, impairment, severity


@dataclass(frozen=True)
class Fit:
    """A part is None where too few people had the labels that it learns from."""

    encoder: Encoder
    history: Detector
    single: Detector
    gauge: Gauge | None
    within: np.ndarray
    crossing: Crossing | None
    within_total: np.ndarray
    single_gauge: Gauge | None
    shift: Shift | None

    @classmethod
    def of(cls, panel: Panel) -> "Fit":
        panel = panel.of_labelled_people()
        target = impairment(panel)
        encoder = Encoder.fit(panel, severity(panel))
        design, alone = encoder.encode(panel)
        history, index = Detector.fit(design, panel, target)
        single, single_index = Detector.fit(alone, panel, target)

        gauge = single_gauge = crossing = shift = None
        within = within_total = np.zeros(design.shape[1])
        if _people_with_pairs(panel, target) >= MIN_PEOPLE:
            within, moves = fit_within(design, panel, target)
            crossing = Crossing.fit(np.column_stack([index, single_index, moves]), panel)
        if len(np.unique(panel.code[~np.isnan(panel.score)])) >= MIN_PEOPLE:
            gauge, total = Gauge.fit(design, panel)
            if _people_with_pairs(panel, panel.score) >= MIN_PEOPLE:
                within_total, moves = fit_within(design, panel, panel.score)
                single_gauge, single_total = Gauge.fit(alone, panel)
                shift = Shift.fit(np.column_stack([total, moves, single_total]), panel)
        return cls(
            encoder, history, single, gauge, within, crossing, within_total, single_gauge, shift
        )

    def compare(
        self, panel: Panel, pairs: Pairs
    ) -> tuple[np.ndarray | None, np.ndarray | None, np.ndarray | None]:
        """For each pair: its four outcomes' probabilities, its class, and its points."""
        design, alone = self.encoder.encode(panel)
        outcomes = chosen = points = None
        if self.crossing:
            moves = weigh(design, self.within)
            indices = np.column_stack([self.history.index(design), self.single.index(alone), moves])
            outcomes = self.crossing.outcomes(indices, panel.time, pairs)
            gap = panel.time[pairs[1]] - panel.time[pairs[0]]
            chosen = self.crossing.choose(merge(outcomes), gap)
        if self.gauge and self.single_gauge and self.shift:
            moves = weigh(design, self.within_total)
            totals = np.column_stack(
                [self.gauge.total(design), moves, self.single_gauge.total(alone)]
            )
            points = self.shift.reading(totals, panel.time, pairs)
        return outcomes, chosen, points

    def predict(self, panel: Panel) -> Predictions:
        """Answers every session, even where it would abstain, so that no hard case is dropped."""
        design, _ = self.encoder.encode(panel)
        below = expit(self.history.log_odds(design))
        outcomes, chosen, points = self.compare(panel, panel.pairs)
        change = None
        if self.crossing and outcomes is not None and chosen is not None:
            prior = np.tile(self.crossing.prior, (len(chosen), 1))
            change = Guesses(chosen, merge(outcomes), points=points, prior=prior)
        state = Guesses.binary(
            below,
            self.history.threshold,
            points=self.gauge.reading(design) if self.gauge else None,
            abstained=np.array([bool(reason) for reason in self.encoder.objections(panel)]),
        )
        return Predictions(state, change)

    def predict_single(self, panel: Panel) -> Predictions:
        below = expit(self.single.log_odds(self.encoder.encode(panel)[1]))
        return Predictions(Guesses.binary(below, self.single.threshold))


def _people_with_pairs(panel: Panel, values: np.ndarray) -> int:
    first, second = panel.pairs
    return len(np.unique(panel.code[first[~np.isnan(values[first] + values[second])]]))
