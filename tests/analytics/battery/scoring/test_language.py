import pytest

from tests.support.scoring import BATTERY, asked, outcome, reasons, score

SENTENCE = BATTERY.parts(9, "A")[0].stimulus[0]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Methodist Episcopal.", 1),
        ("um methodist | episcopal church", 1),
        ("methodist epistle no episcopal", 1),
        ("episcopal methodist", 0),
        ("methodist", 0),
        ("pardon", "no_input"),
    ],
)
def test_phrase(said, expected):
    assert outcome(8, said) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (SENTENCE, 2),
        ("okay um my neighbour usually lox the gait before she leaves on long trips", 2),
        ("my " + SENTENCE.replace("the gate", "the door no the gate"), 2),
        ("my neighbor always sorry usually locks the gate before she leaves on long trips", 2),
        (
            f"my neighbor usually {SENTENCE}",
            2,
        ),
        (f"{SENTENCE} {SENTENCE}", 2),
        (f"{SENTENCE} That's all.", 2),
        (f"{SENTENCE} Is that right?", 2),
        (SENTENCE.replace("usually ", ""), 1),
        (SENTENCE.replace("trips", "trip"), 1),
        (SENTENCE.replace("long", "very long"), 1),
        ("my neighbor locks the door before she leaves on long trips", 0),
    ],
)
def test_sentence(said, expected):
    assert outcome(9, said) == expected


def test_contractions_are_the_words_that_they_stand_for():
    said = "His sister nearly missed the meeting, although she'd left quite early."
    assert outcome(9, said, form="G") == 2


def test_the_sentence_keeps_its_proportion_correct():
    result = score(9, SENTENCE.replace("gate", "door").replace("long ", ""))
    assert result.measures["proportion_correct"] == 10 / 12
    assert reasons(result)["door"] == "in place of 'gate'"


@pytest.mark.parametrize(
    ("item", "said", "expected"),
    [
        (10, "East.", 1),
        (10, "the opposite of west is the east", 1),
        (10, "eastern", 1),
        (10, "north no east", 1),
        (10, "not north, east", 1),
        (10, "east, not west", 1),
        (10, "east or something", 1),
        (10, "east no north", 0),
        (10, "not east", 0),
        (10, "northeast", 0),
        (10, "north-east", 0),
        (10, "beast", 0),
        (10, "least", 0),
        (10, "west", 0),
        (10, "east or north", 0),
        (10, "east or north | east", 1),
        (10, "north or east | the second one", 1),
        (10, "east or north | north", 0),
        (10, "north, south, east", "needs_review"),
        (12, "cactuses", 1),
        (12, "a prickly pear", 1),
        (12, "a cactus, it needs no water", 1),
        (12, "cactus or cacti", 1),
        (12, "succulent", 0),
        (12, "one of those things", 0),
        (12, "a green plant", 0),
        (12, "cactus plant, I mean aloe", 0),
        (12, "Cactus. Sorry, my daughter just walked past the window.", "needs_review"),
        (13, "umbrella thimble", 2),
        (13, "An umbrella. A needle, no, a thimble.", 2),
        (13, "hat | thimble", 1),
        (13, "umbrella no hat thimble", 1),
        (13, "I don't know. Thimble.", 1),
    ],
)
def test_naming(item, said, expected):
    assert outcome(item, said) == expected


def test_two_answers_are_queried_once_whether_or_not_one_is_right():
    turns = ["east or north", "south or west", "east or north | east or north", "north"]
    assert [asked(10, said) for said in turns] == ["which", "which", None, None]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("They're both metals.", 2),
        ("copper and tin are different kinds of metal", 2),
        ("they're shiny metals", 2),
        ("both are mined", 1),
        ("you can melt them", 1),
        ("they are things", 0),
        ("they're different colors", 0),
        ("pennies", 0),
        ("they're not metals", 0),
        ("one is a metal and the other isn't", "needs_review"),
        ("plumbers solder with them", "needs_review"),
    ],
)
def test_similarities(said, expected):
    assert outcome(11, said, 1) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("metals emotions", 4),
        ("They are both metals. They are both feelings.", 4),
        ("they're shiny and they're both emotions", 3),
        ("Metals. I don't know.", 2),
        ("Metals. My husband had both.", "needs_review"),
    ],
)
def test_both_pairs_in_one_transcript(said, expected):
    assert outcome(11, said) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("I'd wrap it, put it in a box, address it, and pay for postage at the post office.", 4),
        ("wrapped it up | labeled it | paid | mailed it", 4),
        ("I'd order on Amazon, type in her address and use my credit card", 3),
        ("I would ask my daughter", 0),
        ("how you would send a gift", "unparseable"),
    ],
)
def test_procedure(said, expected):
    assert outcome(18, said) == expected
