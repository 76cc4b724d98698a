"""Spoken numbers: link codes, counting, digit spans and serial sevens."""

import re
from itertools import cycle

from fuzz.answers import check_answer
from fuzz.inputs import examples, text_of
from voxtrail_analytics.battery.scoring import spoken_digits
from voxtrail_analytics.battery.scoring.answers import MAX_CHARACTERS

ITEMS = (4, 5, 6, 7)


def seeds() -> list[bytes]:
    said = examples("analytics/battery/scoring/test_numbers.py")
    return [bytes([item]) + words for words, item in zip(said, cycle(range(8)))]


def check(data: bytes) -> None:
    choice, said = sum(data[:1]), text_of(data[1:], MAX_CHARACTERS - 1)
    digits = spoken_digits(said)
    assert re.fullmatch("[0-9]*", digits)
    assert spoken_digits(" ".join(digits)) == digits
    check_answer(ITEMS[choice % 4], said, part=choice // 4 % 2 or None)
