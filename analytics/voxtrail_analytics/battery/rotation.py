"""Which form each visit gets.

Visit v gets form `(start + step * (v - 1)) mod n`. If everyone took the forms in one order, a hard
form would look like a decline at that visit, so starts and steps are dealt out evenly.
"""

from collections.abc import Sequence
from math import gcd

from voxtrail_analytics.battery.definition import Battery


def rotation_for(
    enrolment_index: int, housemates: Sequence[tuple[int, int]] = (), *, forms: int = 7
) -> tuple[int, int]:
    """The (start, step) of a study's nth participant, counting from 0.

    Each run of `forms` people shares a step and takes every start, so that at any visit it holds
    each form once. `housemates` are the rotations of those who may overhear: the newcomer takes
    their step and another start, and so never has the same form at the same visit.
    """
    steps = [step for step in range(1, max(forms, 2)) if gcd(step, forms) == 1]
    run, start = divmod(enrolment_index, forms)
    if not housemates:
        return start, steps[run % len(steps)]
    step = housemates[0][1]

    def distance(candidate: int) -> int:
        """Visits between one housemate's hearing a form and the other's."""
        gaps = [(candidate - theirs) * pow(step, -1, forms) % forms for theirs, _ in housemates]
        return min(min(gap, forms - gap) for gap in gaps)

    return max(((start + offset) % forms for offset in range(forms)), key=distance), step


def form_for_visit(battery: Battery, start: int, step: int, visit_number: int) -> str:
    """The form of a visit, counting from 1. None recurs until all have been used."""
    forms = battery.rotating_forms
    return forms[(start + step * (visit_number - 1)) % len(forms)]
