"""What a person's latest session says, in the few words that head their page and their report."""

from dataclasses import dataclass
from statistics import fmean

from voxtrail.results.models import ModelVersion
from voxtrail.results.selectors import History, Sitting, labels_needed
from voxtrail.studies.models import BatteryVersion, Study
from voxtrail_analytics.longitudinal.reliable import Outcome
from voxtrail_analytics.longitudinal.reliable.baseline import BASELINE_SITTINGS
from voxtrail_dashboards import wording
from voxtrail_dashboards.wording import MISSING, Badge, percent, signed


@dataclass(frozen=True)
class Headline:
    name: str
    value: str
    note: str


@dataclass(frozen=True)
class Reason:
    item: int
    title: str
    was: str
    now: str


@dataclass(frozen=True)
class Verdict:
    sitting: Sitting
    badge: Badge
    sentence: str
    figures: list[Headline]
    reasons: list[Reason]


def verdict_on(history: History) -> Verdict | None:
    if not history.sittings:
        return None
    latest = history.sittings[-1]
    return Verdict(
        latest,
        wording.STANDINGS[latest.assessment.standing],
        latest.assessment.summary,
        [_change(latest), _probability(latest), _moca(history)],
        _reasons(history, latest),
    )


def without_a_model(study: Study) -> str:
    """What the study lacks for probabilities; empty if it has them."""
    if ModelVersion.objects.filter(study=study, active=True).exists():
        return ""
    labels = labels_needed(study)
    lacking = "It has enough labels for one"
    if not labels.met:
        lacking = (
            f"One needs MoCA totals for {labels.more_below} more people under {study.cutoff} "
            f"and {labels.more_above} more at or above it"
        )
    return (
        "This study has no active model, so there are scores and reliable change but no MCI "
        f"probability. {lacking}; a researcher trains it, and it must pass the activation test."
    )


def _change(latest: Sitting) -> Headline:
    change = latest.assessment.change.composite
    if change.observed is None or change.expected is None:
        return Headline("Composite", signed(latest.assessment.composite), "SD from healthy mean")
    gap = signed(change.observed - change.expected)
    return Headline("Against expected", f"{gap} SD", f"composite, z = {signed(change.z)}")


def _probability(latest: Sitting) -> Headline:
    estimate = latest.estimate
    if not estimate or estimate["abstained"]:
        return Headline("MCI probability", MISSING, "abstained" if estimate else "no model")
    interval = f"90% interval {percent(estimate['low'])} to {percent(estimate['high'])}"
    return Headline("MCI probability", percent(estimate["probability"]), interval)


def _moca(history: History) -> Headline:
    for label in reversed(history.labels):
        if label.moca_total is not None:
            return Headline("Latest MoCA", str(label.moca_total), wording.day(label.assessed_on))
    return Headline("Latest MoCA", MISSING, "none entered")


def _reasons(history: History, latest: Sitting) -> list[Reason]:
    """The three items that did most to a reliable decline."""
    change = latest.assessment.change.composite
    if change.outcome != Outcome.DECLINE:
        return []
    battery = BatteryVersion.load(latest.session.battery_id)
    baseline = [sitting for sitting in history.sittings if sitting.id in latest.assessment.baseline]
    reasons = []
    for number in sorted(change.by_item, key=change.by_item.__getitem__)[:3]:
        before = [score for each in baseline if (score := each.scores[number]) is not None]
        item, now = battery.item(number), latest.scores[number]
        if before and now is not None and now < (was := fmean(before[:BASELINE_SITTINGS])):
            reasons.append(
                Reason(number, item.title, f"{was:g}", wording.points(now, item.maximum))
            )
    return reasons
