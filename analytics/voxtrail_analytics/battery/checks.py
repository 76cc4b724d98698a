"""What a battery must hold to, beyond its file's format, for its scores to mean anything."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from voxtrail_analytics.battery.definition import RESERVE, Battery, Form, Item, Kind

# Reliable change and the saliency map know the items by number, so a number keeps its kind.
STANDARD_KINDS = dict(
    enumerate(
        """date learning learning counting digits_forward digits_backward sevens phrase sentence
        naming similarities naming naming delayed_recall recognition animals letter
        procedure""".split(),  # noqa: SIM905
        start=1,
    )
)
EXTRA_KINDS = (Kind.PHRASE, Kind.NAMING, Kind.PROCEDURE, Kind.OPEN)

_DIGITS = (Kind.DIGITS_FORWARD, Kind.DIGITS_BACKWARD)
_OWN_PARTS = (Kind.PHRASE, Kind.SENTENCE, Kind.NAMING, Kind.LETTER, *_DIGITS)
_FIELDS = {
    Kind.LEARNING: "words",
    Kind.DELAYED_RECALL: "words",
    Kind.RECOGNITION: "probes",
    Kind.DIGITS_FORWARD: "forward",
    Kind.DIGITS_BACKWARD: "backward",
}


def faults(battery: Battery) -> Iterator[str]:
    """Each as the end of a sentence. Later checks rely on earlier ones, so stop at the first."""
    if RESERVE not in battery.forms:
        yield f"it has no reserve form, [forms.{RESERVE}]."
    for label, items in (("item", battery.items), ("practice item", battery.practice_items)):
        for twice in _twice([item.number for item in items]) + _twice([i.key for i in items]):
            yield f"there are two of {label} {twice}."
        for item in items:
            yield from (f"{label} {item.number} {fault}" for fault in _item_faults(item))
    for item in battery.practice_items:
        if item.needs_form:
            yield f"practice item {item.number} needs its own parts, or it would spend a form's."
    yield from _order_faults(battery.items)
    for form in battery.forms.values():
        yield from (f"form {form.name} {fault}" for fault in _form_faults(battery, form))
    for word in _twice([word for form in battery.forms.values() for word in form.words]):
        yield f"{word!r} is on the word lists twice."


def _twice(values: Iterable[object]) -> list[object]:
    return [value for value, count in Counter(values).items() if count > 1]


def _item_faults(item: Item) -> Iterator[str]:
    if item.kind not in _OWN_PARTS and any(
        p.stimulus or p.answers or p.number > 1 for p in item.fixed_parts
    ):
        yield f"cannot have parts of its own, being of the kind {item.kind}."
    if (
        item.kind in (Kind.LEARNING, Kind.DELAYED_RECALL, Kind.RECOGNITION, Kind.SIMILARITIES)
        and item.fixed_parts
    ):
        yield "takes its parts from the forms, and cannot have its own."
    for part in item.fixed_parts:
        if item.kind in (Kind.PHRASE, Kind.SENTENCE) and not part.stimulus:
            yield 'needs parts = [{ stimulus = ["the words to say"] }].'
        if item.kind in _DIGITS and not re.fullmatch("[0-9]( [0-9])+", " ".join(part.stimulus)):
            yield 'needs its digits one by one, as in stimulus = ["7", "2"].'
        if item.kind is Kind.NAMING and not part.answers:
            yield "needs answers in each of its parts."
        if item.kind is Kind.LETTER and not re.fullmatch("[A-Za-z]", "".join(part.answers)):
            yield 'needs its letter, as in parts = [{ answers = ["f"] }].'
    if item.kind in (Kind.ANIMALS, Kind.LETTER) and not item.time_limit:
        yield "needs a time_limit."
    if item.kind is Kind.PROCEDURE and not item.steps:
        yield "needs steps to score."


def _order_faults(items: tuple[Item, ...]) -> Iterator[str]:
    seen: list[Kind] = []
    for item in items:
        allowed = [STANDARD_KINDS[item.number]] if item.number in STANDARD_KINDS else EXTRA_KINDS
        if item.kind not in allowed:
            yield f"item {item.number} must be of the kind {' or '.join(allowed)}."
        if item.kind in (Kind.DELAYED_RECALL, Kind.RECOGNITION) and Kind.LEARNING not in seen:
            yield f"item {item.number} asks for the word list before any item has read it out."
        if item.kind is Kind.DELAYED_RECALL and Kind.RECOGNITION in seen:
            yield "recognition comes before delayed recall, and would give the words away."
        seen.append(item.kind)


def _form_faults(battery: Battery, form: Form) -> Iterator[str]:
    first = next(iter(battery.forms.values()))
    for item in battery.items:
        if item.needs_form:
            name = _FIELDS.get(item.kind, item.kind)
            size, usual = (
                len(f.words if name == "words" else f.parts[item.kind]) for f in (form, first)
            )
            if not size:
                yield f"has no {name}, which item {item.number} needs."
            if size != usual:
                yield f"has {size} {name} where form {first.name} has {usual}."
    probes = form.parts[Kind.RECOGNITION]
    if probes and len({part.answers for part in probes}) < 2:
        yield "needs probes both from its word list and not from it."
    for word in _twice(part.stimulus[0] for part in probes):
        yield f"has the probe {word!r} twice."

    heard = list(battery.hearing_words)
    for item in (*battery.items, *battery.practice_items):
        heard += [item.instruction, item.cue]
        if item.kind not in (Kind.LEARNING, Kind.RECOGNITION):
            parts = item.fixed_parts or form.parts[item.kind]
            heard += [text for part in parts for text in (part.prompt, *part.stimulus)]
    elsewhere = " ".join(heard).lower()
    for word in form.words:
        if re.search(rf"\b{re.escape(word)}s?\b", elsewhere):
            yield f"has {word!r} on its word list, but it is also said elsewhere in the interview."
