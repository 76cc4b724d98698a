"""Drawing people."""

from dataclasses import replace
from itertools import count
from math import exp
from random import Random

from .course import DOMAINS, Course
from .manner import Manner
from .person import QUARTER, Person, Visit
from .scenario import Scenario

USUAL = Scenario()


def simulate_cohort(
    n: int, visits: int = 7, seed: int = 0, scenario: Scenario = USUAL
) -> list[Person]:
    """People with quarterly visits. A larger cohort from the same seed begins with the smaller."""
    return [_person(index, f"{seed} {index}", visits, scenario) for index in range(n)]


def paper_cohort(seed: int = 0, visits: int = 7) -> list[Person]:
    """Like the voice-assistant paper's: 35 people, of whom 20 first score under 26 on the MoCA.

    Five of them truly decline. Their speech slows with impairment about five times as much as
    real people's, so that a voice model has something to find in a few synthesised sessions.
    """
    steady = Scenario(impaired=0.45, declining=0, dropout=0.3, slowing=0.12)
    declining = replace(steady, declining=1, decline=2.4, dropout=0)
    places = [(True, steady)] * 18 + [(True, declining)] * 2
    places += [(False, steady)] * 12 + [(False, declining)] * 3
    Random(seed).shuffle(places)
    people = []
    for index, (below, scenario) in enumerate(places):
        drawn = (_person(index, f"{seed} {index} {n}", visits, scenario) for n in count())
        people.append(next(p for p in drawn if _recruited(p.visit(1), below=below)))
    return people


def _recruited(first: Visit, *, below: bool) -> bool:
    """The paper's two groups lay well apart, with the lower one's mean near 23."""
    if below:
        return 19 <= first.moca < 26 and first.true_moca < 25
    return first.moca >= 26 and first.true_moca > 26.5


def _person(index: int, seed: str, visits: int, scenario: Scenario) -> Person:
    rng = Random(seed)
    age = min(65 + rng.gammavariate(2, 3.4), 95)
    female = rng.random() < 0.5
    education = min(max(round(rng.gauss(15.5, 2.6)), 8), 20)
    # The NACC equations: animal fluency's stands for all domains, and the MoCA has its own.
    advantage = (0.567 * (education - 16) - 0.148 * (age - 72)) / 5.24
    expected_moca = 26.187 + 0.351 * female - 0.077 * age + 0.332 * education

    general, memory = rng.gauss(0, 1), rng.gauss(0, 1)
    traits = {domain: advantage + 0.52 * general + rng.gauss(0, 0.45) for domain in DOMAINS}
    for domain in ("memory", "delayed_recall"):
        traits[domain] = advantage + 0.52 * general + 0.38 * memory + rng.gauss(0, 0.25)
    healthy_moca = expected_moca + 1.7 * general + rng.gauss(0, 1)
    unrelated_moca = rng.gauss(25.5, 2.4)

    severity, onset = rng.uniform(0.7, 1.3), rng.uniform(*scenario.onset)
    course = Course(
        start=severity if rng.random() < scenario.impaired else 0,
        decline=scenario.decline if rng.random() < scenario.declining else 0,
        onset=onset,
        duration=scenario.duration,
        domain=scenario.domain,
    )
    hearing_loss, switch_visit = rng.uniform(0.3, 1), rng.randint(2, max(visits, 2))
    return Person(
        code=f"SIM-{index + 1:03}",
        age=round(age, 1),
        sex="female" if female else "male",
        education=education,
        hearing_loss=hearing_loss if rng.random() < 0.25 + 0.015 * (age - 65) else 0,
        course=course,
        traits=traits,
        healthy_moca=unrelated_moca if scenario.null else healthy_moca,
        manner=Manner.draw(rng),
        switch_visit=switch_visit if rng.random() < scenario.switching else None,
        attended=_attendance(rng, course, visits, scenario.dropout),
        scenario=scenario,
        seed=seed,
    )


def _attendance(rng: Random, course: Course, visits: int, rate: float) -> tuple[int, ...]:
    """The worse someone is, the likelier they are to leave."""
    attended = [1]
    for number in range(2, visits + 1):
        if rng.random() < rate * 0.01 * exp(0.7 * course.severity(QUARTER * (number - 1))):
            break
        if rng.random() >= rate * 0.03:
            attended.append(number)
    return tuple(attended)
