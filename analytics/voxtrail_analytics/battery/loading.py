"""The battery file's format."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from voxtrail_analytics.battery.checks import faults
from voxtrail_analytics.battery.definition import Battery, Form, Item, Kind, Part
from voxtrail_analytics.errors import InputError
from voxtrail_analytics.escapes import spells_nul

MAX_CHARACTERS = 500_000
MAX_KEY_PARTS = 20  # as in forms.A.words; tomllib takes time and memory by their square
_DEEP_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}"""
)

_PLAINER = {
    "extra_forbidden": "there is no such field",
    "missing": "this field is missing",
    "tuple_type": 'should be a list, such as ["one", "two"]',
}

Prompt = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]
# With "+substitutes" after it, a study must be able to store it.
Version = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=28)]
Speech = Annotated[Prompt, StringConstraints(pattern=r"[A-Za-z0-9]")]
Key = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Term = Annotated[Name, StringConstraints(pattern=r"[A-Za-z0-9]")]
Terms = Annotated[tuple[Term, ...], Field(max_length=200)]
SomeTerms = Annotated[Terms, Field(min_length=1)]
Digits = Annotated[
    str, StringConstraints(pattern=r"^[0-9]{2,12}$"), Field(coerce_numbers_to_str=True)
]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Part(_Table):
    prompt: Prompt | Literal[""] = ""
    stimulus: tuple[Speech, ...] = Field((), max_length=30)
    answers: Terms = ()
    rivals: Terms = ()


class _Item(_Table):
    number: int = Field(ge=1, le=99)
    key: Key
    title: Name
    kind: Kind
    domain: Key
    instruction: Prompt
    cue: Prompt | Literal[""] = ""
    time_limit: int | None = Field(None, ge=10, le=300)
    parts: tuple[_Part, ...] = Field((), max_length=30)
    steps: dict[Key, SomeTerms] = Field({}, max_length=20)


class _Clue(_Table):
    clue: Prompt
    answers: SomeTerms


class _Pair(_Table):
    pair: tuple[Term, Term]
    categories: SomeTerms
    properties: Terms = ()
    associations: Terms = ()


class _Form(_Table):
    words: tuple[Term, ...] = Field((), max_length=30)
    probes: tuple[Term, ...] = Field((), max_length=60)
    forward: tuple[Digits, ...] = Field((), max_length=20)
    backward: tuple[Digits, ...] = Field((), max_length=20)
    sentence: Speech | Literal[""] = ""
    naming: tuple[_Clue, ...] = Field((), max_length=20)
    similarities: tuple[_Pair, ...] = Field((), max_length=20)


class _File(_Table):
    format: Literal[1]
    name: Name
    version: Version = Field(coerce_numbers_to_str=True)
    locale: str = Field("en-US", pattern="^en-[A-Z]{2}$")
    use_substitutes: bool = False
    hearing_words: tuple[Term, ...] = Field(min_length=3, max_length=30)
    items: tuple[_Item, ...] = Field(min_length=1, max_length=40)
    substitutes: tuple[_Item, ...] = Field((), max_length=40)
    practice: tuple[_Item, ...] = Field(min_length=1, max_length=10)
    aliases: dict[Term, Terms] = Field({}, max_length=2000)
    forms: dict[Annotated[str, StringConstraints(pattern="^[A-Z]$")], _Form] = Field(min_length=2)


@lru_cache(maxsize=32)
def load(text: str) -> Battery:
    file = _parse(text)
    forms = {name: _form(name, form) for name, form in file.forms.items()}
    swaps = {item.number: item for item in file.substitutes if file.use_substitutes}
    battery = Battery(
        name=file.name,
        version=file.version + ("+substitutes" if swaps else ""),
        items=tuple(_item(swaps.get(item.number, item), forms) for item in file.items),
        forms=forms,
        locale=file.locale,
        hearing_words=file.hearing_words,
        practice_items=tuple(_item(item, forms) for item in file.practice),
        aliases={word.lower(): others for word, others in file.aliases.items()},
    )
    if fault := next(faults(battery), None):
        raise InputError(f"The battery file cannot be used: {fault}")
    return battery


def _parse(text: str) -> _File:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The battery file is longer than {MAX_CHARACTERS:,} characters.")
    if _DEEP_KEY.search(text):
        raise InputError(f"The battery file has a key of more than {MAX_KEY_PARTS} parts.")
    if spells_nul(text):
        raise InputError("The battery file holds a NUL character.")
    try:
        return _File.model_validate(tomllib.loads(text.removeprefix("\ufeff")))
    except ValidationError as error:
        # A misspelled field is both unknown and missing, and the first says more.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        place = " > ".join(f"entry {at + 1}" if isinstance(at, int) else at for at in first["loc"])
        problem = _PLAINER.get(first["type"], first["msg"].replace("Input s", "s"))
        raise InputError(f"The battery file cannot be used: {place}: {problem}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"The battery file is not valid TOML: {error}.") from error


def _form(name: str, form: _Form) -> Form:
    def numbered(parts: Iterable[dict[str, Any]]) -> tuple[Part, ...]:
        return tuple(Part(number, **part) for number, part in enumerate(parts, 1))

    words = tuple(word.lower() for word in form.words)
    return Form(
        name,
        words,
        {
            Kind.LEARNING: (Part(stimulus=words, answers=words),) if words else (),
            Kind.DELAYED_RECALL: (Part(answers=words),) if words else (),
            Kind.RECOGNITION: numbered(
                {
                    "stimulus": (probe.lower(),),
                    "answers": ("yes" if probe.lower() in words else "no",),
                }
                for probe in form.probes
            ),
            Kind.DIGITS_FORWARD: numbered(
                {"stimulus": tuple(digits), "answers": tuple(digits)} for digits in form.forward
            ),
            Kind.DIGITS_BACKWARD: numbered(
                {"stimulus": tuple(digits), "answers": tuple(digits[::-1])}
                for digits in form.backward
            ),
            Kind.SENTENCE: (Part(stimulus=(form.sentence,), answers=(form.sentence,)),)
            if form.sentence
            else (),
            Kind.NAMING: numbered({"prompt": c.clue, "answers": c.answers} for c in form.naming),
            Kind.SIMILARITIES: numbered(
                {
                    "prompt": f"What do {p.pair[0]} and {p.pair[1]} have in common?",
                    "answers": p.categories,
                    "pair": p.pair,
                    "properties": p.properties,
                    "associations": p.associations,
                }
                for p in form.similarities
            ),
        },
    )


def _item(item: _Item, forms: dict[str, Form]) -> Item:
    first = next(iter(forms.values()))
    order = -1 if item.kind is Kind.DIGITS_BACKWARD else 1
    fixed = tuple(
        Part(
            number, part.prompt, part.stimulus, part.answers or part.stimulus[::order], part.rivals
        )
        for number, part in enumerate(item.parts, 1)
    )
    if not fixed and item.kind not in first.parts:
        fixed = (Part(),)
    return Item(
        item.number,
        item.key,
        item.title,
        item.kind,
        item.domain,
        item.instruction,
        maximum=_maximum(item, fixed or first.parts[item.kind]),
        cue=item.cue,
        time_limit=item.time_limit,
        fixed_parts=fixed,
        steps=item.steps,
    )


def _maximum(item: _Item, parts: tuple[Part, ...]) -> int | None:
    match item.kind:
        case Kind.ANIMALS | Kind.LETTER | Kind.OPEN:
            return None
        case Kind.DATE:
            return 4
        case Kind.SEVENS:
            return 5
        case Kind.PROCEDURE:
            return len(item.steps)
        case Kind.LEARNING | Kind.DELAYED_RECALL:
            return sum(len(part.answers) for part in parts)
        case Kind.COUNTING | Kind.SENTENCE | Kind.SIMILARITIES:
            return 2 * len(parts)
    return len(parts)
