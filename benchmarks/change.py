"""Alerts and explanations on simulated people. These figures test code, and say nothing of MCI.

Rows marked "spoken" go through the simulator's words, recogniser errors and the real scorers.
The others take the points that the simulated answers deserve, which is far quicker.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from time import process_time

import numpy as np

from benchmarks.cohorts import STABLE, declining, history, sized, switching
from benchmarks.report import Report
from voxtrail_analytics.longitudinal.reliable import (
    DOMAINS,
    AlertKind,
    Domain,
    Reference,
    assess,
    borrowed_reference,
    freeze_reference,
)
from voxtrail_analytics.saliency import saliency_maps
from voxtrail_analytics.simulation import Person, Scenario, simulate_cohort

PEOPLE, SPOKEN = 2000, 300
BORROWED = borrowed_reference()
# The decline is complete by the sixth of seven visits, so that one is left to confirm it.
STEP = replace(STABLE, onset=(0.05, 1.2), duration=0)
GRADUAL = replace(STABLE, onset=(0, 0), duration=1.5)
AT_THE_END = replace(STABLE, onset=(1.4, 1.4), duration=0)
DECLINE = {kind for kind in AlertKind if kind.is_decline}
GAPS = {AlertKind.NEW_GAP, AlertKind.UNFINISHED}


def alerted(
    people: Sequence[Person],
    reference: Reference = BORROWED,
    *,
    kinds: set[AlertKind] = DECLINE,
    spoken: bool = False,
) -> float:
    """The share with such an alert. For someone who declines, only one after the onset counts."""
    return fmean(
        any(
            alert.kind in kinds and _counts(person, int(assessment.session))
            for assessment in assess(history(person, spoken=spoken), reference)
            for alert in assessment.alerts
        )
        for person in people
    )


def crossed_26(people: Sequence[Person]) -> float:
    """The share whose MoCA went from 26 or more to under 26 between two visits."""
    return fmean(
        any(
            earlier.moca >= 26 > later.moca and _counts(person, later.number)
            for earlier, later in zip(person.visits, person.visits[1:], strict=False)
        )
        for person in people
    )


def _counts(person: Person, visit: int) -> bool:
    return not person.course.decline or person.course.progress(person.visit(visit).years) > 0


def frozen_from(people: Sequence[Person]) -> Reference:
    return freeze_reference(map(history, people), group="simulated people")


def clinics(scenario: Scenario, count: int, *, whole: bool = False) -> tuple[float, float]:
    """False alerts and catches in studies of 100 that each freeze a reference of their own.

    It comes from 20 of the stable people, who are not then counted, or from the `whole` study.
    """
    false, caught = [], []
    for seed in range(count):
        people = simulate_cohort(100, 7, 1000 + seed, scenario)
        stable = [person for person in people if not person.course.decline]
        reference = frozen_from(people if whole else stable[:20])
        false += [alerted([person], reference) for person in stable[20:]]
        caught += [alerted([person], reference) for person in people if person.course.decline]
    return fmean(false), fmean(caught)


def leads(
    domain: Domain, errors: float, people: int, *, spoken: bool = False, sizing: int = 200
) -> np.ndarray:
    """How often a domain that alone has fallen leads the explanation: at once, and a visit on."""
    scenario = replace(STABLE, domain=domain.key, onset=(0.6, 0.6), duration=0, dropout=0)
    size = sized(errors, declining, scale=domain, among=scenario, people=sizing)
    cohort = simulate_cohort(people, 5, 7, declining(scenario, size))
    after = [assess(history(person, spoken=spoken), BORROWED)[3:] for person in cohort]
    return np.mean([[each.leading == domain.key for each in pair] for pair in after], axis=0)


def _stable(report: Report) -> None:
    switch = switching(STABLE, sized(1, switching))
    for name, scenario in {"stable": STABLE, "stable, channel switch of 1 SE": switch}.items():
        people = simulate_cohort(PEOPLE, 7, 1, scenario)
        report.at_most(f"{name}: decline alert", 100 * alerted(people), 5, "%")
        spoken = alerted(people[:SPOKEN], spoken=True)
        report.at_most(f"{name}: decline alert, spoken", 100 * spoken, 5, "%")
        report.note(f"{name}: MoCA crossed 26", 100 * crossed_26(people), "%")
    unmarked = simulate_cohort(PEOPLE, 7, 1, switch)
    blind = fmean(
        any(
            alert.kind.is_decline
            for found in assess([replace(s, channel="") for s in history(person)], BORROWED)
            for alert in found.alerts
        )
        for person in unmarked
    )
    report.note("stable, the same switch not recorded: decline alert", 100 * blind, "%")
    people = simulate_cohort(PEOPLE, 7, 1, STABLE)
    report.note("stable: gap or unfinished alert", 100 * alerted(people, kinds=GAPS), "%")
    long = simulate_cohort(PEOPLE // 4, 28, 1, replace(STABLE, dropout=0))
    report.note("stable, 28 visits: decline alert", 100 * alerted(long), "%")
    noisy = replace(STABLE, noise=1.25)
    false = alerted(simulate_cohort(PEOPLE, 7, 1, noisy))
    report.note("stable, 25% noisier, borrowed figures: decline alert", 100 * false, "%")
    false, _ = clinics(replace(noisy, declining=0.1), 20)
    report.at_most("stable, 25% noisier, frozen reference: decline alert", 100 * false, 5, "%")


def _declining(report: Report) -> None:
    size = sized(3, declining)
    for name, scenario in {"step of 3 SE": STEP, "slide of 3 SE": GRADUAL}.items():
        people = simulate_cohort(PEOPLE, 7, 2, declining(scenario, size))
        report.at_least(f"{name}: caught", 100 * alerted(people), 75, "%")
        spoken = alerted(people[:SPOKEN], spoken=True)
        report.at_least(f"{name}: caught, spoken", 100 * spoken, 75, "%")
        stayed = [person for person in people if len(person.attended) == 7]
        report.note(f"{name}: caught, of those at all seven visits", 100 * alerted(stayed), "%")
        report.note(f"{name}: MoCA crossed 26", 100 * crossed_26(people), "%")
    late = simulate_cohort(PEOPLE, 7, 2, declining(AT_THE_END, size))
    report.note("step of 3 SE at the last visit: caught", 100 * alerted(late), "%")

    silent = simulate_cohort(PEOPLE, 7, 3, replace(declining(STEP, size), giving_up=0.9))
    name = "step of 3 SE, stop answering"
    report.at_least(f"{name}: caught", 100 * alerted(silent, kinds=DECLINE | GAPS), 75, "%")
    spoken = alerted(silent[:SPOKEN], kinds=DECLINE | GAPS, spoken=True)
    report.at_least(f"{name}: caught, spoken", 100 * spoken, 75, "%")
    report.note(f"{name}: caught by a decline alert", 100 * alerted(silent), "%")
    report.note(f"{name}: MoCA crossed 26", 100 * crossed_26(silent), "%")

    clinic = replace(STEP, declining=0.6, decline=size)
    false, caught = clinics(clinic, 40)
    report.at_most("60% decline, frozen from 20 stable people: false alert", 100 * false, 5, "%")
    report.at_least("60% decline, frozen from 20 stable people: caught", 100 * caught, 75, "%")
    _, caught = clinics(clinic, 10, whole=True)
    report.note("60% decline, wrongly frozen from everyone: caught", 100 * caught, "%")


def _explanations(report: Report) -> None:
    shares = 100 * np.array([leads(domain, 3, 400) for domain in DOMAINS])
    for domain, (first, second) in zip(DOMAINS, shares, strict=True):
        report.note(f"{domain.title.lower()} alone falls 3 SE: leads at once", first, "%")
        report.note(f"{domain.title.lower()} alone falls 3 SE: leads a visit on", second, "%")
    spoken = 100 * np.mean([leads(domain, 3, 60, spoken=True) for domain in DOMAINS], axis=0)
    smaller = 100 * np.mean([leads(domain, 2, 100) for domain in DOMAINS], axis=0)
    for name, (first, second) in {"3 SE": shares.mean(axis=0), "3 SE, spoken": spoken}.items():
        report.at_least(f"any one domain falls {name}: leads at once", first, 90, "%")
        report.at_least(f"any one domain falls {name}: leads a visit on", second, 90, "%")
    report.note("any one domain falls 2 SE: leads at once", smaller[0], "%")
    report.note("any one domain falls 2 SE: leads a visit on", smaller[1], "%")


def _cost(report: Report) -> None:
    def seconds(work: Callable[[], object]) -> float:
        started = process_time()
        for _ in range(20):
            work()
        return (process_time() - started) / 20

    short, long = (
        history(simulate_cohort(1, visits, 0, replace(STABLE, dropout=0))[0]) for visits in (7, 70)
    )
    for work in (assess, saliency_maps):
        few, many = (seconds(lambda s=s, w=work: w(s, BORROWED)) for s in (short, long))
        report.note(f"{work.__name__}: one person, 7 sessions", 1000 * few, "ms")
        report.at_most(f"{work.__name__}: ten times the sessions", many / few, 13, "x")


if __name__ == "__main__":
    report = Report()
    for part in (_cost, _stable, _declining, _explanations):  # timed before the caches fill
        part(report)
    report.finish()
