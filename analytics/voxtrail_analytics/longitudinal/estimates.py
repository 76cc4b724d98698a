"""What a fitted model says about one person's sessions."""

from typing import Any

import numpy as np
from scipy.special import expit

from voxtrail_analytics.longitudinal.change import STAYED_ABOVE, STAYED_BELOW, Pairs, merge
from voxtrail_analytics.longitudinal.default import Fit
from voxtrail_analytics.longitudinal.panel import CHANGES, Panel, Record

# A crossing is called well before it is likely, and its wording must not sound surer than that.
WORDINGS = {
    "improved": ("may have risen above the cutoff", "probably rose above the cutoff"),
    "decline": ("may have fallen below the cutoff", "probably fell below the cutoff"),
}


class Estimate(Record):
    """One session, from the sessions up to it. An abstention holds its reason and no numbers.

    `intercept` and the `contributions` add up to the log-odds of `probability`. Intervals are 90%.
    """

    session: Any
    fold: int | None  # the fold model that left this person out; None if no model saw them
    abstained: str | None = None
    probability: float | None = None
    low: float | None = None
    high: float | None = None
    threshold: float | None = None
    below_cutoff: bool | None = None
    single_session: float | None = None
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None
    intercept: float | None = None
    contributions: dict[str, float] = {}


class Change(Record):
    """From one session to another. Points are absent if the model learnt from diagnoses alone.

    `outcome` favours the rare classes as the evaluation does, so it is not always the likeliest.
    """

    earlier: Any
    later: Any
    abstained: str | None = None
    probabilities: dict[str, float] = {}
    outcome: str | None = None
    wording: str | None = None
    points: float | None = None
    low: float | None = None
    high: float | None = None


def estimate_sessions(fit: Fit, panel: Panel, fold: int | None) -> list[Estimate]:
    design, alone = fit.encoder.encode(panel)
    detector, names = fit.history, panel.schema.sources
    probability = expit(detector.log_odds(design))
    columns = {
        "probability": probability,
        "below_cutoff": probability > detector.threshold,
        "single_session": expit(fit.single.log_odds(alone)),
    }
    columns["low"], columns["high"] = detector.interval(design)
    if fit.gauge:
        columns["score"], columns["score_low"], columns["score_high"] = fit.gauge.reading(design).T
    shares, source = detector.contributions(design), np.tile(fit.encoder.sources(panel.schema), 2)

    estimates = []
    for row, objection in enumerate(fit.encoder.objections(panel)):
        found: dict[str, Any] = {"abstained": objection}
        if not objection:
            by_source = np.bincount(source, shares[row], len(names)).tolist()
            found = {name: values[row].item() for name, values in columns.items()}
            found |= {"threshold": detector.threshold, "intercept": detector.intercept}
            found["contributions"] = dict(zip(names, by_source, strict=True))
        estimates.append(Estimate(session=panel.session[row], fold=fold, **found))
    return estimates


def estimate_changes(fit: Fit, panel: Panel, pairs: Pairs) -> list[Change]:
    outcomes, chosen, points = fit.compare(panel, pairs)
    objections = fit.encoder.objections(panel)
    changes = []
    for row, (first, second) in enumerate(zip(*pairs, strict=True)):
        found: dict[str, Any] = {}
        if panel.track[first] != panel.track[second]:
            found["abstained"] = "The two sessions came over different channels."
        elif objection := objections[first] or objections[second]:
            found["abstained"] = objection
        elif outcomes is None or chosen is None:
            found["abstained"] = "Too few people had two labelled sessions to learn change from."
        else:
            side = "below" if outcomes[row, STAYED_BELOW] > outcomes[row, STAYED_ABOVE] else "above"
            classes = merge(outcomes[[row]])[0].tolist()
            found["probabilities"] = dict(zip(CHANGES, classes, strict=True))
            found["outcome"] = outcome = CHANGES[chosen[row]]
            found["wording"] = f"stayed {side} the cutoff"
            if outcome in WORDINGS:
                found["wording"] = WORDINGS[outcome][classes[chosen[row]] > 0.5]
            if points is not None:
                found["points"], found["low"], found["high"] = points[row]
        changes.append(Change(earlier=panel.session[first], later=panel.session[second], **found))
    return changes
