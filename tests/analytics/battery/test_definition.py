from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxtrail_analytics.battery.definition import battery_text, default_battery, parse_battery
from voxtrail_analytics.battery.rotation import form_for_visit, rotation_for
from voxtrail_analytics.battery.scoring import Answer, Context, Turn, score_answer
from voxtrail_analytics.errors import InputError

BATTERY = default_battery()


def edited(old, new):
    assert old in battery_text()
    return battery_text().replace(old, new, 1)


def test_the_shipped_battery():
    maxima = [4, 10, 10, 2, 3, 3, 5, 1, 2, 1, 4, 1, 2, 10, 10, None, None, 4]
    assert [item.maximum for item in BATTERY.items] == maxima
    assert "".join(BATTERY.forms) == "ABCDEFGR"
    stimuli = {p.stimulus[0] for f in BATTERY.forms for p in BATTERY.parts(15, f)}
    stimuli |= {word for form in BATTERY.forms.values() for word in form.words}
    assert len(stimuli) == 120
    assert not stimuli & set(BATTERY.hearing_words)


@pytest.mark.parametrize("substitutes", [False, True])
@pytest.mark.parametrize("form", BATTERY.forms)
def test_the_key_of_every_form_earns_full_marks(form, substitutes):
    battery = default_battery(substitutes=substitutes)
    for number in (2, 3, 5, 6, *range(8, 16)):
        parts = battery.parts(number, form)
        for pick in (0, -1):
            said = [
                p.answers[pick] if number in (10, 11, 12, 13) else " ".join(p.answers)
                for p in parts
            ]
            by_part = tuple(Turn(text, part) for part, text in enumerate(said, 1))
            for turns in (by_part, (Turn(" ".join(said)),)):
                result = score_answer(battery, Answer(number, turns), Context(form))
                assert result.value == battery.item(number).maximum, (number, turns)


def test_substitutes_replace_three_items_and_make_another_version():
    other = default_battery(substitutes=True)
    assert [a.number for a, b in zip(BATTERY.items, other.items, strict=True) if a != b] == [
        8,
        10,
        12,
    ]
    assert (other.version, other.fingerprint) != (BATTERY.version, BATTERY.fingerprint)


def test_a_file_saved_on_windows_is_the_same_battery():
    assert parse_battery("\ufeff" + battery_text().replace("\n", "\r\n")) == BATTERY


def test_a_study_can_ask_for_another_letter():
    battery = parse_battery(edited('answers = ["f"]', 'answers = ["S"]'))
    assert (
        score_answer(battery, Answer(17, (Turn("sun sing sang fun Spain"),)), Context()).value == 2
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('version = "1.0"', f'version = "{"1" * 29}"', "version: .*at most 28"),
        ('name = "voxtrail"', r'name = "vox\u0000"', "NUL"),
        ("format = 1", "format = 2", "format: should be 1"),
        ('name = "voxtrail"', "name = ", r"not valid TOML.*line 4"),
        (
            'title = "Serial sevens"',
            'titel = "x"',
            "items > entry 7 > titel: there is no such field",
        ),
        ('kind = "sevens"', 'kind = "counting"', "item 7 must be of the kind sevens"),
        ("number = 3", "number = 2", "two of item 2"),
        ('"85916"', '"859x6"', "forms > A > forward > entry 1"),
        ('"jungle", ', "", "form B has 9 words where form A has 10"),
        ('"jungle"', '"noodle"', "'noodle' is on the word lists twice"),
        ('"jungle"', '"banana"', "'banana' on its word list, but it is also said elsewhere"),
        ('parts = [{ answers = ["f"] }]', "", "item 17 needs its letter"),
        ('parts = [{ answers = ["yellow"] }]', "", "practice item 1 needs its own parts"),
        ("format = 1", "format = 1\nx = " + "[" * 5000, "not valid TOML"),
        ("format = 1", "#" * 500_000, "longer than 500,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_file_is_refused_with_the_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_battery(edited(old, new))


@settings(max_examples=40)
@given(st.sets(st.integers(0, battery_text().count("\n")), min_size=1, max_size=3))
def test_a_file_with_lines_missing_is_refused_or_can_be_scored(gone):
    lines = [line for index, line in enumerate(battery_text().split("\n")) if index not in gone]
    try:
        battery = parse_battery("\n".join(lines))
    except InputError:
        return
    for item in battery.items:
        assert score_answer(
            battery, Answer(item.number, (Turn("yes 93 cat"),)), Context("A")
        ).status


def forms_of(rotation, visits=7):
    return [form_for_visit(BATTERY, *rotation, visit) for visit in range(1, visits + 1)]


def test_forms_are_balanced_over_visits_and_orders():
    people = [forms_of(rotation_for(index), 8) for index in range(42)]
    assert all(sorted(forms[:7]) == list("ABCDEFG") and forms[7] == forms[0] for forms in people)
    for visit in zip(*people, strict=True):
        assert set(Counter(visit).values()) == {6}
    assert set(Counter(pair for forms in people for pair in pairwise(forms)).values()) == {7}


@given(st.integers(0, 500), st.integers(0, 500))
def test_housemates_never_hear_a_form_within_three_visits_of_each_other(first, second):
    one = rotation_for(first)
    theirs, ours = forms_of(one), forms_of(rotation_for(second, [one]))
    assert all(abs(theirs.index(form) - ours.index(form)) >= 3 for form in theirs)
