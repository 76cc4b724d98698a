"""Animals, and words that begin with a letter."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from voxtrail_analytics.battery.scoring.lexicon import Animal, Word, animals, look_up
from voxtrail_analytics.battery.scoring.numbers import CARDINALS, ORDINALS
from voxtrail_analytics.battery.scoring.recall import negated
from voxtrail_analytics.battery.scoring.task import GO_ON, RETRACTED, Outcome, Task
from voxtrail_analytics.battery.scoring.tokens import Token, mark
from voxtrail_analytics.battery.scoring.types import Flag
from voxtrail_analytics.battery.scoring.vocabulary import Aside

UNRECOGNISED = "unrecognised"
REPETITION = "repetition"
INTRUSION = "intrusion: not an animal"
LONGEST_NAME = 4  # words

_NOT_CREATURES = {"meats": "a meat", "mythical": "a mythical animal", "pet_names": "a name"}
# Words that string a list together, and so do not make a sentence of it.
_GLUE = frozenset(["and", "or", "a", "an", "the", "then", "also"])
_ABOUT_THE_TASK = frozenset(
    """animal animals creature creatures pet pets zoo farm jungle forest woods ocean sea water wild
    africa african australia desert minute letter baby babies""".split()  # noqa: SIM905
)


def _finish(
    task: Task, count: int, measures: dict[str, float | None], zipfs: list[float]
) -> Outcome:
    reasons = [token.reason for token in task.words if not token.continues]
    measures |= {
        "repetitions": reasons.count(REPETITION),
        "intrusions": sum(reason.startswith("intrusion") for reason in reasons),
        "rule_breaks": sum(reason.startswith("rule break") for reason in reasons),
        "unrecognised": reasons.count(UNRECOGNISED),
        "word_frequency": fmean(zipfs) if zipfs else None,
        "turns": sum(map(bool, task.turns)),
    }
    answered = count or measures["intrusions"] or measures["rule_breaks"] or RETRACTED in reasons
    outcome = Outcome(
        count if answered else None, measures, follow_up=GO_ON if task.still_going else None
    )
    if measures["unrecognised"]:
        outcome.flags.append(Flag.UNRECOGNISED_WORDS)
    return outcome


def _longest_name(
    tokens: Sequence[Token], index: int, previous: Animal | None
) -> tuple[int, Animal | None]:
    names = animals()
    found = 1, names.get(tokens[index].word)
    key = tokens[index].word
    for end in range(index + 1, min(index + LONGEST_NAME, len(tokens))):
        if tokens[end].after_pause and tokens[end - 1].word not in ("st", "t"):
            break
        key += tokens[end].word
        if (entry := names.get(key)) and _is_one_name(tokens, index, end + 1, entry, previous):
            found = end + 1 - index, entry
    return found


def _is_one_name(
    tokens: Sequence[Token], start: int, end: int, entry: Animal, previous: Animal | None
) -> bool:
    """ "Sea lion" is. "Tiger cat" is more likely two animals, and "go at" is no goat."""
    span = tokens[start:end]
    if "firm" in entry.marks or all(token.gap == "-" for token in span[1:]):
        return True
    if any(token.is_chatter for token in span) and len(span) != len(entry.name.split()):
        return False
    alone = [one for t in span if (one := animals().get(t.word)) and one.marks <= {"superordinate"}]
    if len(alone) < len(span) or alone[0].animal == entry.animal:
        return True
    if "common" not in entry.marks:
        return False
    set_off = span[0].after_pause and (end == len(tokens) or tokens[end].after_pause)
    words = {token.word for token in span}
    would_repeat = any(token.word in words for token in (*tokens[:start], *tokens[end:]))
    # People stay in a cluster: "lion tiger shark" is three animals, "dolphin tiger shark" two.
    return set_off or would_repeat or previous is None or is_switch(previous, alone[0])


def _mentions(tokens: Sequence[Token]) -> Iterator[tuple[int, Sequence[Token], Animal]]:
    """Each animal named. Every other word of substance is given its reason on the way."""
    spans: list[tuple[int, Sequence[Token], Animal | None]] = []
    index = 0
    while index < len(tokens):
        length, entry = _longest_name(tokens, index, spans[-1][2] if spans else None)
        if entry or tokens[index].word not in _GLUE:
            spans.append((index, tokens[index : index + length], entry))
        index += length
    for place, (index, span, entry) in enumerate(spans):
        token = span[0]
        following = spans[place + 1] if place + 1 < len(spans) else None
        if entry and len(span) == 1 and ("homophone" in entry.marks or token.is_chatter):
            near = [*spans[max(place - 1, 0) : place], *filter(None, [following])]
            in_sentence = any(not other and s[0].is_chatter for _, s, other in near)
            among_animals = any(other and not s[0].is_chatter for _, s, other in near)
            entry = entry if among_animals and not in_sentence else None
        if entry and (broken := entry.marks & _NOT_CREATURES.keys()):
            mark(span, f"rule break: {_NOT_CREATURES[min(broken)]}")
        elif entry:
            yield index, span, entry
        elif not token.is_chatter and token.word not in _ABOUT_THE_TASK:
            word = look_up(token.word)
            if word and "a" in word.parts and following and following[2]:
                mark(span, "describes the next word")
            elif word is None or word.parts == "p":
                mark(span, UNRECOGNISED)
            elif "n" in word.parts and not _in_a_sentence(tokens, index):
                mark(span, INTRUSION)


def _in_a_sentence(tokens: Sequence[Token], index: int) -> bool:
    led_in = index > 0 and tokens[index - 1].is_chatter and tokens[index - 1].word not in _GLUE
    return led_in and not tokens[index].after_pause


def named_animals(tokens: Sequence[Token]) -> list[tuple[Sequence[Token], Animal]]:
    """In the order said, repetitions included, less those that were taken back."""
    said: list[tuple[Sequence[Token], Animal]] = []
    for index, span, entry in _mentions(tokens):
        said.append((span, entry))
        if negated(tokens, index):
            for old, other in said:
                if other.animal == entry.animal:
                    mark(old, RETRACTED)
            said = [(old, other) for old, other in said if other.animal != entry.animal]
    return said


def is_switch(previous: Animal, following: Animal) -> bool:
    return previous.animal != following.animal and not previous.groups & following.groups


def score_animals(task: Task) -> Outcome:
    said = named_animals(task.words)
    covered = {kind for _, entry in said for kind in entry.superordinates}
    distinct: dict[str, Animal] = {}
    count = 0
    for span, entry in said:
        if entry.animal in distinct:
            mark(span, REPETITION)
        elif "superordinate" in entry.marks and entry.animal in covered:
            mark(span, "a kind of animal whose members are named")
        else:
            mark(span, f"heard as {entry.animal}" if "homophone" in entry.marks else "an animal", 1)
            count += 1
        distinct.setdefault(entry.animal, entry)
    switches = sum(is_switch(one, other) for (_, one), (_, other) in pairwise(said))
    measures: dict[str, float | None] = {
        "lenient_count": len(distinct),
        "switches": switches if said else None,
        # Counted from a cluster's second word, so that a word by itself has size 0.
        "cluster_size": len(said) / (switches + 1) - 1 if said else None,
    }
    return _finish(task, count, measures, [e.zipf for e in distinct.values() if e.zipf])


_NUMBER_WORDS = (CARDINALS.keys() | ORDINALS.keys() | {"fortieth", "fiftieth"}) - {
    "first",
    "second",
}
_BEFORE_A_VERB = frozenset(["i", "im", "ive", "cant", "cannot", "couldnt", "dont"])
_SPELLED = {str(value): word for word, value in reversed(CARDINALS.items())} | {
    f"{value}th": word for word, value in ORDINALS.items()
}


def _letter_words(
    tokens: Sequence[Token], letter: str
) -> Iterator[tuple[int, Sequence[Token], str]]:
    """Each word offered, with "foot ball" as one, and without the "for" of "that's it for me"."""

    def is_talk(index: int) -> bool:
        if not 0 <= index < len(tokens) or (token := tokens[index]).word in _GLUE | {"not"}:
            return False
        return token.is_chatter and not token.word.startswith(letter)

    index = 0
    while index < len(tokens):
        token, length = tokens[index], 1
        word = _SPELLED.get(token.word, token.word)
        following = tokens[index + 1] if index + 1 < len(tokens) else None
        if following and not following.after_pause and word.startswith(letter) and word != letter:
            apart = following.word.startswith(letter) and following.gap != "-"
            if not apart and not following.is_chatter and look_up(word + following.word):
                word, length = word + following.word, 2
        if word == letter or (word in _ABOUT_THE_TASK and not word.startswith(letter)):
            mark([token], Aside.ECHO)
        elif index and tokens[index - 1].word in _BEFORE_A_VERB and not token.after_pause:
            mark([token], Aside.REMARK)  # "I can't find any more"
        elif length > 1 or not token.is_chatter:
            yield index, tokens[index : index + length], word
        elif word.startswith(letter):
            led_in = is_talk(index - 1) and not token.after_pause
            if not led_in and not (is_talk(index + 1) and following and not following.after_pause):
                yield index, [token], word
        index += length


def _fault(word: str, entry: Word | None, letter: str, said: dict[str, Word]) -> str:
    if word in _NUMBER_WORDS or word[:1].isdigit():
        return "rule break: a number"
    if entry is None:
        return UNRECOGNISED
    if not word.startswith(letter):
        return f"rule break: not spelled with {letter.upper()}"
    if entry.parts == "p":
        return "rule break: a name"
    if word in said:
        return REPETITION
    if earlier := next((w for w, other in said.items() if entry.stems & other.stems), None):
        return f"rule break: a form of {earlier}"
    return ""


def score_letter(task: Task) -> Outcome:
    letter = task.part.answers[0].lower()
    said: dict[str, Word] = {}
    spans: dict[str, Sequence[Token]] = {}
    masked = False
    for index, span, word in _letter_words(task.words, letter):
        entry = look_up(word)
        if "*" in word and word.startswith(letter):
            entry, masked = Word(0, "n", frozenset([word]), ()), True
        if negated(task.words, index):
            said.pop(word, None)
            mark(spans.pop(word, ()), RETRACTED)
            mark(span, RETRACTED)
            continue
        fault = _fault(word, entry, letter, said)
        reason = f"begins with {letter.upper()}"
        for other in entry.homophones if fault and entry else ():
            if not _fault(other, look_up(other), letter, said):
                word, entry, fault, reason = other, look_up(other), "", f"heard as {other}"
                break
        if fault or entry is None:
            mark(span, fault)
        else:
            mark(span, reason, 1)
            said[word], spans[word] = entry, span
    outcome = _finish(task, len(said), {}, [entry.zipf for entry in said.values() if entry.zipf])
    if masked:
        outcome.flags.append(Flag.MASKED_WORDS)
    return outcome
