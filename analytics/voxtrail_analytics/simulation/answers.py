"""For each kind of item, something that a person might say to earn a given number of points."""

from collections.abc import Sequence
from datetime import datetime
from random import Random

from voxtrail_analytics.battery.definition import Item, Kind, Part
from voxtrail_analytics.errors import InputError

from . import vocabulary as words
from .manner import Speaker


def answer(speaker: Speaker, item: Item, part: Part, points: int, when: datetime) -> list[str]:
    if item.kind is Kind.DATE:
        return _date(speaker, points, when)
    return _BY_KIND[item.kind](speaker, part, points)


def _date(speaker: Speaker, points: int, when: datetime) -> list[str]:
    rng = speaker.rng
    # The day of the month is the first to go, and the year the last.
    order = sorted(range(4), key=lambda part: part + rng.gauss(0, 0.7))
    off = [(part in order[: 4 - points]) * rng.choice([-1, 1]) for part in range(4)]
    day = words.ordinal_words((when.day - 1 + off[0] * 2) % 27 + 1 if off[0] else when.day)
    weekday = words.WEEKDAYS[(when.weekday() + off[1]) % 7]
    month = words.MONTHS[(when.month - 1 + off[2]) % 12]
    number = when.year - abs(off[3])
    short = words.number_words(number % 100)
    year = rng.choice([str(number), f"twenty {short}", f"two thousand and {short}"])
    date = rng.choice([f"{weekday} {month} {day}", f"{weekday} the {day} of {month}"])
    date = speaker.framed(date, "it's {}", "today is {}", "I think it's {}")
    return [date, year] if rng.random() < 0.2 else [f"{date} {year}"]


def _recall(speaker: Speaker, part: Part, points: int) -> list[str]:
    rng, last = speaker.rng, len(part.answers) - 1
    strength = {
        word: speaker.memory.gauss(0, 1) + rng.gauss(0, 0.6) + 1.5 * abs(2 * place / last - 1)
        for place, word in enumerate(part.answers)  # the ends of a list stick best
    }
    said = sorted(strength, key=lambda word: -strength[word])[:points]
    if speaker.slips(0.15):
        said.insert(rng.randint(len(said) // 2, len(said)), speaker.memory.choice(words.INTRUSIONS))
    if len(said) > 2 and speaker.slips(0.15):
        said.append(rng.choice(said[:-1]))
    return speaker.in_turns(said, first=5) or [rng.choice(words.DONT_KNOW)]


def _counting(speaker: Speaker, part: Part, points: int) -> list[str]:
    missed = speaker.rng.sample([17, 14, 12, 9, 7], {2: 0, 1: 1, 0: 3}[points])
    run = [speaker.number(value) for value in range(20, 0, -1) if value not in missed]
    cut = speaker.rng.randint(8, 13) if speaker.slips(0.1) else len(run)
    return [speaker.hesitant(" ".join(turn)) for turn in (run[:cut], run[cut:]) if turn]


def _digits(speaker: Speaker, part: Part, points: int) -> list[str]:
    rng, said = speaker.rng, list(part.answers)
    if not points:
        place = rng.randrange(len(said) - 1)
        if len(said) > 4 and rng.random() < 0.4:
            del said[place]
        else:
            said[place : place + 2] = said[place + 1], said[place]
    return [speaker.hesitant(speaker.digits(said))]


def _sevens(speaker: Speaker, part: Part, points: int) -> list[str]:
    rng, total, said = speaker.rng, 100, []
    right = sorted(range(5), key=lambda step: step + rng.gauss(0, 1.5))[:points]
    for step in range(5):
        total -= 7 if step in right else rng.choice([5, 6, 6, 8, 8, 9, 10])
        text = speaker.number(total)
        if step in right and speaker.slips(0.03):
            text = speaker.corrected(speaker.number(total + 1), text)
        said.append(text)
    return speaker.in_turns(said, first=4)


def _phrase(speaker: Speaker, part: Part, points: int) -> list[str]:
    phrase = " ".join(part.stimulus)
    return [phrase if points else speaker.hesitant(f"{phrase.rpartition(' ')[0]} something")]


def _sentence(speaker: Speaker, part: Part, points: int) -> list[str]:
    said = " ".join(part.stimulus).rstrip(".").split()
    errors = {2: 0, 1: 1, 0: speaker.rng.randint(2, 4)}[points]
    lost = speaker.rng.sample(range(1, len(said)), errors)
    return [speaker.hesitant(" ".join(w for place, w in enumerate(said) if place not in lost))]


def _naming(speaker: Speaker, part: Part, points: int) -> list[str]:
    rng = speaker.rng
    if not points:
        return [speaker.hesitant(rng.choice(words.DONT_KNOW + words.WRONG_GUESSES))]
    name = part.answers[0] if rng.random() < 0.92 else rng.choice(part.answers)
    return [speaker.framed(name, "that would be the {}", "I'd say {}", "oh {}", "{} I think")]


def _similarities(speaker: Speaker, part: Part, points: int) -> list[str]:
    rng = speaker.rng
    if points == 2:
        frames = ("they're both a kind of {}", "each one is a type of {}", "both are a sort of {}")
        return [speaker.hesitant(rng.choice(frames).format(part.answers[0]))]
    if points == 1 and part.properties:
        shared = rng.choice(part.properties[:4])
        return [speaker.framed(shared, "with both it's {}", "they both make me think {}")]
    return [speaker.hesitant(rng.choice(["I don't know", "they're different"]))]


def _recognition(speaker: Speaker, part: Part, points: int) -> list[str]:
    if (part.answers[0] == "yes") == bool(points):
        return [speaker.framed("yes", "{} it was", "{} I think so", "oh {}")]
    return [speaker.framed("no", "{} it wasn't", "{} I don't think so")]


def _clustered(rng: Random, groups: Sequence[Sequence[str]], count: int) -> list[str]:
    """Stay in a group for a few words, then switch; familiar groups and words come first."""
    left = [sorted(group, key=lambda w: group.index(w) + rng.gauss(0, 2.5)) for group in groups]
    said: list[str] = []
    while len(said) < count and any(left):
        familiarity = [len(group) / (rank + 1.5) for rank, group in enumerate(left)]
        group = rng.choices(left, familiarity)[0]
        size = 1 + int(rng.expovariate(0.45))
        said += group[:size]
        del group[:size]
    return said[:count]


def _fluency(speaker: Speaker, said: list[str]) -> list[str]:
    for _ in range(2):
        if len(said) > 5 and speaker.slips(0.2):
            said.insert(speaker.rng.randint(5, len(said)), speaker.rng.choice(said[:4]))
    return speaker.in_turns(said, first=7)


def _animals(speaker: Speaker, part: Part, points: int) -> list[str]:
    return _fluency(speaker, _clustered(speaker.rng, words.ANIMALS, points))


def _letter(speaker: Speaker, part: Part, points: int) -> list[str]:
    if part.answers != ("f",):
        raise InputError("Simulated people know words for the letter F only.")
    said = _clustered(speaker.rng, words.F_WORDS, points)
    if speaker.slips(0.15):
        said.insert(speaker.rng.randint(1, len(said)), speaker.rng.choice(words.F_RULE_BREAKS))
    return _fluency(speaker, said)


def _procedure(speaker: Speaker, part: Part, points: int) -> list[str]:
    rng = speaker.rng
    told = rng.sample(list(words.PROCEDURE), points)
    opener = rng.choice(["well", "first", "so"])
    turns = [f"{opener} I would {rng.choice(words.PROCEDURE_OPENINGS)}"]
    for step, ways in words.PROCEDURE.items():
        if step in told:
            link = rng.choice(["then I would", "and then I'd", "after that I'd", "and I would"])
            turns.append(f"{link} {rng.choice(ways)}")
    for aside in rng.sample(words.PROCEDURE_ASIDES, rng.randint(1, 2)):
        turns.insert(rng.randint(1, len(turns)), aside)
    return [speaker.hesitant(turn) for turn in turns]


def _open(speaker: Speaker, part: Part, points: int) -> list[str]:
    return [speaker.hesitant(speaker.rng.choice(words.PROCEDURE_ASIDES))]


_BY_KIND = {
    Kind.LEARNING: _recall,
    Kind.DELAYED_RECALL: _recall,
    Kind.COUNTING: _counting,
    Kind.DIGITS_FORWARD: _digits,
    Kind.DIGITS_BACKWARD: _digits,
    Kind.SEVENS: _sevens,
    Kind.PHRASE: _phrase,
    Kind.SENTENCE: _sentence,
    Kind.NAMING: _naming,
    Kind.SIMILARITIES: _similarities,
    Kind.RECOGNITION: _recognition,
    Kind.ANIMALS: _animals,
    Kind.LETTER: _letter,
    Kind.PROCEDURE: _procedure,
    Kind.OPEN: _open,
}
