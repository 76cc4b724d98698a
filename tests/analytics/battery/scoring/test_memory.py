import pytest

from tests.support.scoring import BATTERY, asked, outcome, reasons, score
from voxtrail_analytics.battery.scoring import said_back

RIGHT = "yes yes no no yes no yes yes no no"


@pytest.mark.parametrize(
    ("form", "said", "expected"),
    [
        ("A", "Noodles, platter, trumpets.", 3),
        ("A", "noodle noodle noodles", 1),
        ("A", "pasta rug", 0),
        ("A", "neck tie, prairies", 2),
        ("A", "noodle wait hammer sorry no carpet or rocket", 4),
        ("A", "noodle hammer no not hammer", 1),
        ("A", "not a hammer", 0),
        ("A", "I'm not sure, hammer", 1),
        ("A", "Was it carpet? Maybe not. Hammer.", 2),
        ("A", "noodle I don't know next question", 1),
        ("A", "I can't remember any of them", "dont_know"),
        ("A", "none", "dont_know"),
        ("A", "um", "no_input"),
        ("A", "next question", "skipped"),
        ("A", "there was something", "unparseable"),
        ("C", "light | house pan cakes", 2),
        ("E", "sailer, was it wagon?", 2),
        ("E", "mallet", 0),
        ("D", "crayon", 0),
    ],
)
def test_recall(form, said, expected):
    assert outcome(14, said, form=form) == expected


def test_intrusions_are_logged_by_origin():
    result = score(
        14, "um noodle jungle umbrella and I think apple apples noodle", earlier_forms=("B",)
    )
    assert result.value == 1
    assert result.measures == {
        "intrusions": 3,
        "intrusions_earlier_form": 1,
        "intrusions_other_item": 1,
        "intrusions_unrelated": 1,
        "repetitions": 2,
        "corrections": 0,
    }
    assert reasons(result)["I think"] == "filler"


def test_without_a_form_recall_is_missing():
    assert outcome(2, "noodle", form=None) == "invalid"


def test_any_others_is_asked_once_and_listening_goes_on_while_words_come():
    turns = [
        "noodle",
        "noodle | rug",
        "noodle | no",
        "noodle |",
        "noodle that's all I can remember",
    ]
    assert [asked(2, said) for said in turns] == ["more", "continue", None, None, None]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Yes.", 1),
        ("I think so", 1),
        ("uh huh", 1),
        ("no wait yes", 1),
        ("yes or no um yes it was", 1),
        ("yes no", 0),
        ("no, that was last time", 0),
        ("I don't think so", 0),
        ("it was not", 0),
        ("not sure | yes", 1),
        ("not sure | I really don't know", "dont_know"),
        ("hammer", "unparseable"),
    ],
)
def test_a_probe(said, expected):
    assert outcome(15, said, 1) == expected


def test_not_sure_gets_one_request_to_guess():
    assert [asked(15, said, 1) for said in ("not sure", "not sure | no idea", "no")] == [
        "guess",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (RIGHT, 10),
        ("Yes, it was. Yes. No. No, I don't think so. Yes. No. Yes. Yes. No. Yes, sorry, no.", 10),
        ("yes yes no no not sure no yes yes no yes", 8),
        ("Hammer, yes. Lantern, no. Carpet, no.", 2),
        ("yes yes no no yes no yes yes no", "needs_review"),
    ],
)
def test_all_probes_in_one_transcript(said, expected):
    assert outcome(15, said) == expected


def test_saying_yes_to_everything_is_chance_and_is_flagged():
    result = score(15, "yes " * 10)
    assert (result.value, result.measures["discrimination"], result.flags) == (5, 0, ("all_yes",))


def test_a_hearing_word_said_back():
    assert said_back(BATTERY, "baseball", "Base ball.")
    assert not said_back(BATTERY, "baseball", "basement")
