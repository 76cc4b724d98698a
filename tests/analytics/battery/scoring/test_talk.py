"""The talk around an answer neither costs a point nor earns one."""

import pytest

from tests.support.scoring import BATTERY, outcome

SENTENCE = BATTERY.parts(9, "A")[0].stimulus[0]
COUNT = " ".join(map(str, range(20, 0, -1)))


@pytest.mark.parametrize(
    ("item", "said", "points"),
    [
        (1, "It's Wednesday. Yesterday was Tuesday. March 3rd, 2027.", 4),
        (1, "wednesday march third twenty twenty seven my daughter is coming on friday", 4),
        (1, "It's the first week of March, the third, Wednesday, 2027", 4),
        (1, "Wednesday because I sat with my son and the sun was out", 1),
        (1, "wed march 3 2027", 4),
        (1, "I know it's not Tuesday, it's Wednesday", 1),
        (1, "not the second, the third of March", 2),
        (1, "Monday was the 1st, Tuesday the 2nd, so Wednesday the 3rd of March", 3),
        (1, "March 3rd 2027 at 10:30, my birthday is in May", 3),
        (7, "I taught 5th grade for 30 years. 93 oh my 86, 79", 3),
        (1, "one second, March third", 2),
        (2, "carpet, was it not hammer", 2),
        (2, "it wasn't rocket, was it?", 1),
        (2, "rock it, trump it, plummer", 3),
        (4, f"I used to do this with my 3 kids {COUNT}", 2),
        (4, f"{COUNT}st", 2),
        (5, "8 5 9 1 6, that's five numbers", 1),
        (5, "eight five nine one six I think I missed one", 1),
        (7, "I'm eighty four you know, 93, 86, 79, 72, 65", 5),
        (7, "93, take away 3 is 90, take away 4 is 86, 79, 72, 65", 5),
        (7, "93 minus 10 is 83 plus 3 is 86 79 72 65", 5),
        (7, "100 minus 3 is 97 minus 3 is 94", 0),
        (9, f"{SENTENCE} That's a funny sentence.", 2),
        (9, f"Okay here goes then, {SENTENCE}", 2),
        (9, f"{SENTENCE[:-1]} I do that too with the dog", 2),
        (9, f"{SENTENCE[:-1]} to the coast", 0),
        (10, "it's east no doubt about it", 1),
        (10, "east, no, north", 0),
        (10, "East, sorry dear I had a cough", "needs_review"),
        (12, "a cactus, my sister has one, no flowers though", 1),
        (12, "is it not a cactus", 1),
        (12, "cactus, no, it's an aloe", 0),
        (15, "hammer was on the list", 1),
        (15, "I don't believe it was", 0),
        (15, "I don't think that hammer was there", 0),
        (15, "I don't know if it was there", "dont_know"),
        (16, "I can't bear this, dog, cat, the kids had a hamster", 3),
        (17, "fun fast I can't find any more, funny, I feel silly", 3),
        (18, "I'd wrap it, write her street on it, and buy stamps at the post office", 4),
    ],
)
def test_remarks_do_not_change_the_score(item, said, points):
    assert outcome(item, said, 1) == points


def test_a_string_may_begin_with_one():
    assert outcome(5, "that's one six four nine seven", 1, form="E") == 1


def test_not_remembering_a_new_word_is_a_correct_rejection():
    assert outcome(15, "I don't remember that one", 3) == 1


@pytest.mark.parametrize(
    ("form", "part", "said"),
    [
        ("A", 1, "that's a hard one"),
        ("A", 2, "nothing comes to mind"),
        ("A", 2, "I feel they are opposites"),
        ("B", 1, "I would think they are different"),
        ("B", 1, "I never played either"),
        ("C", 2, "can you speak louder"),
        ("C", 2, "what can I say, I don't know"),
        ("D", 2, "that's a good question"),
        ("E", 2, "that doesn't make sense"),
    ],
)
def test_a_turn_of_phrase_is_no_similarity(form, part, said):
    assert outcome(11, said, part, form=form) not in (1, 2)


@pytest.mark.parametrize(
    ("item", "said"),
    [
        (2, "I can't hear you dear the television is on"),
        (2, "my hearing aid is whistling"),
        (4, "from twenty?"),
        (5, "can I have another one"),
        (5, "one more time please"),
        (9, "sorry the dog was barking"),
        (10, "hello"),
        (10, "no response"),
        (15, "I did not catch that"),
    ],
)
def test_talk_without_a_try_is_missing_and_not_zero(item, said):
    assert outcome(item, said, 1) in ("no_input", "unparseable")


@pytest.mark.parametrize("said", ["they've all gone", "not one", "I haven't the faintest"])
def test_having_forgotten_is_zero_and_not_missing(said):
    assert outcome(14, said) == "dont_know"
