import pytest

from benchmarks.spoken import cardinal
from tests.support.scoring import asked, outcome, reasons, score
from voxtrail_analytics.battery.scoring import Ending, spoken_digits


def down(start, end=1):
    return " ".join(map(str, range(start, end - 1, -1)))


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (down(20), 2),
        (down(19), 2),
        (down(20, 0), 2),
        (down(20).replace(" ", ""), 2),
        (down(20).replace(" ", ", ") + ".", 2),
        ("2019 18 17 16 15 14 13 12 1110 9 8 7 6 5 4 321", 2),
        (down(20, 4) + " 3210", 2),
        (down(20, 9) + " ate seven six five for three to won", 2),
        ("count backwards from twenty to one okay " + down(20), 2),
        ("20 to 1? " + down(20) + " blast off", 2),
        (down(20, 14) + "|" + down(14), 2),
        (down(20, 12) + "|" + down(14), 2),
        (down(20, 17) + " wait " + down(16), 2),
        (down(20, 15) + " 13 no " + down(14), 1),
        (down(20, 15) + " 13 12 sorry " + down(14), 1),
        (down(20, 16) + " " + down(20), 1),
        (down(20, 15) + " " + down(13), 1),
        (down(20, 15) + " 13 14 " + down(12), 1),
        (down(20, 17) + " sixty " + down(15), 1),
        (down(20, 15) + " " + down(12), 0),
        (down(20, 10), 0),
        (" ".join(map(str, range(1, 21))), 0),
        ("I can't do that", "dont_know"),
    ],
)
def test_counting(said, expected):
    assert outcome(4, said) == expected


def test_a_count_that_is_cut_off_is_continued_and_never_penalised():
    assert asked(4, down(20, 12)) == "continue"
    assert asked(4, down(20, 12) + "|") is None
    assert asked(4, down(20, 12) + "|" + down(11)) is None
    assert outcome(4, down(20, 12), ending=Ending.INTERRUPTED) == "interrupted"


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("93 86 79 72 65", 5),
        ("92 85 78 71 64", 4),
        ("93 87 79 72 65", 3),
        ("93 85 no 86 79 72 65", 5),
        ("100 minus 7 is 93 minus 7 is 86", 2),
        ("9386797265", 5),
        ("90 3 80 6 70 9 70 2 60 5", 5),
        ("ninety-three, eighty-six, seventy-nine, seventy-two, sixty-five.", 5),
        ("one hundred ninety three eighty six seventy nine seventy to sixty five", 5),
        ("193 86 79 72 65", 5),
        ("10093867972", 4),
        ("9,386 797 265", 5),
        ("nine three eight six seven nine seven two six five", 5),
        ("100 - 7 = 93, 93 - 7 = 86", 2),
        ("seven from a hundred is ninety three seven from ninety three is eighty six", 2),
        ("87 80 take away seven is 73", 2),
        ("87 80 7 from 80 is 73", 2),
        ("93 comes down to 86", 2),
        ("93 86 79 72 65 58 50 44", 5),
        ("93 86 79 72 64 I mean 65", 5),
        ("93 86 no 85 78 71 64", 4),
        ("93 86 wait 79 72 65", 5),
        ("93 85 78 no 93 86 79 72 65", 5),
        ("93 85 78 let me start again 100 93 86", 2),
        ("93 85 no not 85 86 79", 3),
        ("93 not 86", 1),
        ("93 that's a hard one 86", 2),
        ("93 86 or 85", 1),
        ("93 86 or 85 | 86 79", 3),
        ("93 86 I don't know", 2),
        ("93 86 next question", 2),
        ("subtract 7 from 100", "unparseable"),
        ("I was never good with figures", "unparseable"),
    ],
)
def test_sevens(said, expected):
    assert outcome(7, said) == expected


def test_sevens_explains_each_number_even_when_they_ran_together():
    assert reasons(score(7, "um 9387")) == {
        "um": "filler",
        "9387": "93: 100 minus 7; 87: not 93 minus 7",
    }


def test_parses_that_tie_and_score_differently_go_to_review():
    result = score(7, "93 886 79")  # 8 86, or 88 6
    assert (result.status, result.value) == ("needs_review", None)


def test_teens_for_tens_are_flagged_not_repaired():
    result = score(7, "87 eighteen")
    assert (result.value, "teen_ty" in result.flags) == (0, True)


@pytest.mark.parametrize(
    ("said", "key"),
    [
        ("93 86", "continue"),
        ("12 11", "continue"),
        ("93 86 that's all", None),
        ("93 86 79 72 65", None),
        ("93 86 79 72 sixty", "continue"),
        ("93 86 or 85", "which"),
    ],
)
def test_sevens_follow_up(said, key):
    assert asked(7, said) == key


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("85916", 1),
        ("8-5-9-1-6", 1),
        ("the first one was 8 5 9 1 6", 1),
        ("$859.16", 1),
        ("8:59 16", 1),
        ("85,916.", 1),
        ("ate five nine won six", 1),
        ("eighty-five nine sixteen", 1),
        ("eighty five thousand nine hundred and sixteen", 1),
        ("I have to think, 8 5 oh 9 1 6", 1),
        ("eight five | nine one | six", 1),
        ("8 5 6 no 9 1 6", 1),
        ("8 5 9 6 1 sorry 1 6", 1),
        ("8 5 6 no 8 5 9 1 6", 1),
        ("8 5 9 wait 1 6", 1),
        ("8 5 8 5 9 1 6", 1),
        ("8 5 6 not 6 9 1 6", 1),
        ("8 5 9 1 6 no 8 5 9 6 1", 0),
        ("not 8 5 9 1 6", 0),
        ("8 5 9 1 6 2", 0),
        ("2 8 5 9 1 6", 0),
        ("8 5 9 1", 0),
        ("8 5 9 1 6 or 7", 0),
        ("8 5 9 1 6 or 7 | 6", 1),
        ("8 5 9 1 7 or 8 5 9 1 6", 0),
        ("8 5 9 1 7 or 8 5 9 1 6 | 8 5 9 1 6", 1),
    ],
)
def test_digits_forward(said, expected):
    assert outcome(5, said, 1) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("2 6 8", 1),
        ("to six ate", 1),
        ("two hundred sixty eight", 1),
        ("8 6 2, so 2 6 8", 1),
        ("2 6 8 8 6 2", 0),
        ("862", 0),
    ],
)
def test_digits_backward(said, expected):
    assert outcome(6, said, 1) == expected


def test_an_answer_may_begin_like_the_instructions_example():
    assert outcome(6, "I would say 8 3 1 5", 2, form="F") == 1


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("85916 716853 5836471", 3),
        ("8-5-9-1-6. 7-1-6-8-5-3. 5-8-3-6-4-7-1.", 3),
        ("859167168535836471", 3),
        (
            " ".join(cardinal(int(digit)) for digit in "859167168535836471"),
            3,
        ),
        ("8, 5, 9, 1, 6. 7, 1, 8, 5, 3. 5, 8, 3, 6, 4, 7, 1.", 2),
        ("859167 16853 5836471", 1),
        ("85916 | 716835 | 5836471", 2),
        ("85961 no 85916. 716853. I don't know.", 2),
        ("716853", 1),
        ("8 5 9 1 6 1 7 6 8 5 3 5 8 3 6 4 7 1", 2),
        ("8 5 9 1 6. Um 6 8 5 3. Uh 5 8 3 6 4 7 1.", 2),
    ],
)
def test_all_three_strings_in_one_transcript(said, expected):
    assert outcome(5, said) == expected


def test_an_unfinished_string_is_waited_for_whether_right_or_wrong():
    assert [asked(5, said, 1) for said in ("8 5", "1 1", "8 5 |", "1 1 1 1 1")] == [
        "continue",
        "continue",
        None,
        None,
    ]


def test_spoken_digits():
    assert spoken_digits("oh, forty eight two one, double six, oh, 9") == "4821669"
