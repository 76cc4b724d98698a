"""A simulated participant. Everything about them follows from their seed, in any order asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from math import exp
from random import Random

from voxtrail_analytics.battery.definition import Battery, Item, default_battery

from . import performance
from .answers import answer
from .course import DOMAINS, Course
from .manner import Manner, Speaker
from .scenario import Scenario

SKIP = "next question"
QUARTER = 0.25


@dataclass(frozen=True)
class Visit:
    number: int  # from 1
    years: float  # since the first visit
    severity: float  # true: 0 is healthy and 1 is typical MCI
    abilities: Mapping[str, float]  # true, by domain, in standard deviations of scores
    true_moca: float
    moca: int  # as a clinician would record it that day, noise and all
    channel: str
    last_item: int | None  # where the session is abandoned, if it is
    words_per_second: float  # for voicing the answers
    pause_seconds: float


@dataclass(frozen=True)
class Person:
    code: str
    age: float
    sex: str  # female or male
    education: int  # years
    hearing_loss: float  # 0 to 1
    course: Course
    traits: Mapping[str, float] = field(hash=False)  # ability by domain when healthy
    healthy_moca: float
    manner: Manner
    switch_visit: int | None  # the first visit over the second channel
    attended: tuple[int, ...]  # the numbers of the visits that they come to
    scenario: Scenario
    seed: str

    @cached_property
    def visits(self) -> list[Visit]:
        return [self.visit(number) for number in self.attended]

    def visit(self, number: int) -> Visit:
        """Their state at any visit, also one that they miss or that lies past the study's end."""
        rng = self._rng(number)
        years = QUARTER * (number - 1) + (rng.uniform(-0.025, 0.025) if number > 1 else 0)
        severity = self.course.severity(years)
        losses = {domain: self.course.loss(domain, years) for domain in DOMAINS}
        # Typical MCI costs 3.5 points, and a MoCA's standard error of measurement is 1.5.
        lost = 0 if self.scenario.null else 0.66 * sum(losses.values())
        true_moca = min(max(self.healthy_moca - lost, 0), 30)
        moca = min(max(round(rng.gauss(true_moca, 1.5)), 0), 30)
        abandons = rng.random() < self.scenario.skipping * 0.003 * exp(severity)
        last_item = rng.randint(3, 17)
        slowed = 0 if self.scenario.null else self.scenario.slowing * (26 - true_moca)
        switched = self.switch_visit is not None and number >= self.switch_visit
        return Visit(
            number=number,
            years=years,
            severity=severity,
            abilities={domain: self.traits[domain] - losses[domain] for domain in DOMAINS},
            true_moca=true_moca,
            moca=moca,
            channel=self.scenario.channels[switched],
            last_item=last_item if abandons else None,
            words_per_second=max(rng.gauss(self.manner.pace - slowed, 0.15), 1),
            pause_seconds=0.5 * exp(rng.gauss(0.14 * severity, 0.2)) * 2.41 / self.manner.pace,
        )

    def points(
        self, visit: int, form: str | None, battery: Battery | None = None
    ) -> dict[int, int | None]:
        """What their answers deserve, before any recogniser. None where they give no answer."""
        state = self.visit(visit)
        items = (battery or default_battery()).items
        return {item.number: self._points(state, item, form) for item in items}

    def speak(
        self,
        visit: int,
        item: int,
        part: int,
        form: str | None,
        when: datetime,
        battery: Battery | None = None,
    ) -> list[str]:
        """The turns of one part's answer, as a recogniser writes them. `when` is local time.

        A skipped item is `[SKIP]`. Past the point where they abandon the session it is `[]`.
        """
        battery = battery or default_battery()
        state, asked = self.visit(visit), battery.item(item)
        if state.last_item is not None and item > state.last_item:
            return []
        points = self._points(state, asked, form)
        if points is None:
            return [SKIP]
        parts = battery.parts(item, form)
        if len(parts) > 1 and asked.maximum:
            rng = self._rng(visit, item, "parts")
            points = performance.share_out(points, len(parts), asked.maximum, rng)[part - 1]
        speaker = Speaker(
            self.manner, state.severity, self._rng(visit, item, part), self._rng(visit, "list")
        )
        turns = answer(speaker, asked, parts[part - 1], points, when)
        rate = self.scenario.recogniser_errors * self.manner.hard_to_recognise
        return [heard for turn in turns if (heard := speaker.recognised(turn, rate))]

    def _points(self, state: Visit, item: Item, form: str | None) -> int | None:
        if state.last_item is not None and item.number > state.last_item:
            return None
        rng = self._rng(state.number, item.number)
        if rng.random() < self._chance_of_skipping(state, item):
            return None
        whole_day, this_list = _normals(self.seed, (state.number, "day"), 0.2, 0.32)
        (knack,) = _normals(self.seed, ("knack", item.key), 0.25)
        if item.kind in performance.WORD_LIST:
            noise = whole_day + this_list + rng.gauss(0, 0.52)
        else:
            noise = whole_day + rng.gauss(0, 0.61)
        exposure = sum(number < state.number for number in self.attended)
        level = (
            state.abilities.get(item.domain, 0)
            + knack
            + noise * self.scenario.noise
            + performance.practice(exposure, state.severity)
            + performance.form_effect(form, item)
            - 0.5 * self.hearing_loss * (item.kind in performance.BY_EAR)
            - self.scenario.channel_effect * (state.channel != self.scenario.channels[0])
        )
        return performance.difficulty(item).points(level, item.maximum)

    def _chance_of_skipping(self, state: Visit, item: Item) -> float:
        chance = self.scenario.skipping * 0.0007 * exp(state.severity)
        if item.kind not in performance.EFFORTFUL:
            return chance
        declined = self.course.progress(state.years) / (self.course.decline or 1)
        return 4 * chance + self.scenario.giving_up * declined

    def _rng(self, *about: object) -> Random:
        return Random(f"{self.seed} {about}")


@lru_cache(maxsize=256)  # seeding a generator costs more than all the rest of an item
def _normals(seed: str, about: tuple[object, ...], *deviations: float) -> tuple[float, ...]:
    rng = Random(f"{seed} {about}")
    return tuple(rng.gauss(0, deviation) for deviation in deviations)
