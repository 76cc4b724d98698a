"""From ability to points: each item is a noisy, rounded and bounded view of its domain."""

from dataclasses import dataclass
from functools import cache
from random import Random

from voxtrail_analytics.battery.definition import Item, Kind


@dataclass(frozen=True)
class Difficulty:
    """Healthy people's points before rounding. A mean above the maximum makes a ceiling."""

    mean: float
    deviation: float
    floor: int = 0

    def points(self, level: float, maximum: int | None) -> int:
        points = max(round(self.mean + self.deviation * level), self.floor)
        return points if maximum is None else min(points, maximum)


# By the item's key. Fluency follows the NACC norms; the rest is assumed.
_DIFFICULTIES = {
    "date": Difficulty(4.6, 1.0),
    "learning_1": Difficulty(4.8, 1.5),
    "learning_2": Difficulty(6.6, 1.6),
    "counting": Difficulty(2.6, 0.9),
    "digits_forward": Difficulty(2.0, 0.9),
    "digits_backward": Difficulty(1.9, 0.9),
    "sevens": Difficulty(4.5, 1.4),
    "phrase": Difficulty(1.1, 0.55),
    "sentence": Difficulty(1.8, 0.9),
    "opposite": Difficulty(1.5, 0.5),
    "similarities": Difficulty(3.4, 1.2),
    "plant": Difficulty(1.35, 0.5),
    "naming": Difficulty(2.4, 0.9),
    "delayed_recall": Difficulty(5.2, 2.1),
    "recognition": Difficulty(9.3, 1.4, floor=4),  # guessing gets about half
    "animals": Difficulty(21.4, 5.24, floor=2),
    "letter": Difficulty(15.1, 4.53, floor=1),
    "procedure": Difficulty(3.2, 1.1),
}

WORD_LIST = {Kind.LEARNING, Kind.DELAYED_RECALL, Kind.RECOGNITION}
BY_EAR = WORD_LIST | {Kind.DIGITS_FORWARD, Kind.DIGITS_BACKWARD, Kind.PHRASE, Kind.SENTENCE}
EFFORTFUL = {Kind.DIGITS_BACKWARD, Kind.SEVENS, Kind.DELAYED_RECALL, Kind.ANIMALS, Kind.LETTER}


def difficulty(item: Item) -> Difficulty:
    """An item that is not in the shipped battery is taken to be easy."""
    maximum = item.maximum or 10
    return _DIFFICULTIES.get(item.key) or Difficulty(maximum + 0.3, 0.25 * maximum + 0.2)


def practice(exposure: int, severity: float) -> float:
    """A gain that levels off at 0.2 standard deviations, and at half of that in MCI."""
    return 0.2 * (1 - 0.35**exposure) * (1 - 0.5 * min(severity, 1))


@cache
def form_effect(form: str | None, item: Item) -> float:
    """The same for every cohort, as a form's difficulty is a property of the form."""
    if not item.needs_form:
        return 0.0
    stimulus = "words" if item.kind in WORD_LIST else item.key
    return Random(f"{form} {stimulus}").gauss(0, 0.12)


def share_out(points: int, parts: int, maximum: int, rng: Random) -> list[int]:
    """An item's points among its parts. Later parts are harder, so they tend to lose them."""
    each = maximum // parts
    hardness = [part + rng.gauss(0, 0.3 * parts) for part in range(parts) for _ in range(each)]
    won = sorted(range(len(hardness)), key=hardness.__getitem__)[:points]
    return [sum(point // each == part for point in won) for part in range(parts)]
