from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.spoken import cardinal
from tests.support.scoring import BATTERY, KNOWN, answer, asked, score
from voxtrail_analytics.battery.scoring import (
    Answer,
    Context,
    Ending,
    Turn,
    follow_up,
    score_answer,
)
from voxtrail_analytics.battery.scoring.tokens import tokenise

LIKELY = """
no not or wait sorry um oh i don't know mean yes one two seven twenty ninety hundred thousand
first third march wednesday may double to minus from 0 3 7 20 85916 93 86 2027 332027 201918
noodle hammer neck tie east north umbrella thimble metals feelings shiny other is different my
neighbor she'd methodist episcopal tiger shark bird robin you fish fishing four f*** wrap mail
next question , . -
""".split()  # noqa: SIM905
texts = st.text() | st.lists(st.sampled_from(LIKELY), max_size=14).map(" ".join)


@settings(max_examples=700)
@given(
    st.integers(1, 18),
    st.lists(st.builds(Turn, texts, st.sampled_from([None, None, None, 1, 2])), max_size=4),
    st.sampled_from(Ending),
    st.sampled_from([Context(**KNOWN)] * 4 + [Context()]),
)
def test_any_text_gives_a_score_in_range_that_its_words_add_up_to(item, turns, ending, context):
    said = Answer(item, tuple(turns), ending)
    result = score_answer(BATTERY, said, context)
    follow_up(BATTERY, said, context)
    assert (result.value is not None) == (result.status in ("scored", "dont_know"))
    assert all(word.reason for word in result.words)
    if result.value is not None:
        assert 0 <= result.value <= (result.maximum or 60)
        assert sum(word.credit for word in result.words) == result.value
    if result.words:
        letters = [t.word for text in (w.text for w in result.words) for t in tokenise(text)]
        spoken = [t.word for turn in turns for t in tokenise(turn.text)]
        assert "".join(letters).replace("minus", "") == "".join(spoken).replace("minus", "")


def test_very_long_answers_are_scored_or_refused():
    for item in range(1, 19):
        for unit in ("9", "1 ", "no 7 ", "noodle tiger shark fun "):
            assert score(item, unit * (3000 // len(unit))).status
        assert score(item, "cat " * 6000).status == "invalid"


def slowly(item, said):
    """Two words a turn, for only as long as the examiner would go on listening."""
    words = said.split()
    turns = []
    for start in range(0, len(words), 2):
        turns.append(" ".join(words[start : start + 2]))
        if asked(item, "|".join(turns)) is None:
            break
    return score_answer(BATTERY, answer(item, "|".join(turns)), Context(**KNOWN))


def spoken(numbers, fillers):
    """Fillers shift where the turns break, so that "eighty | six" is split."""
    return " ".join(
        f"um {cardinal(n)}" if i in fillers else cardinal(n) for i, n in enumerate(numbers)
    )


FILLERS = st.sets(st.integers(0, 19))
RECALLED = [
    *BATTERY.forms["A"].words,
    "neck tie",
    "um",
    "and a",
    "apple",
    "not hammer",
    "let me think",
]


@given(st.sampled_from([2, 3, 14]), st.lists(st.sampled_from(RECALLED), min_size=1, max_size=12))
def test_a_slow_speaker_recalls_as_much(item, words):
    said = " ".join(words)
    assert slowly(item, said).value == score(item, said).value


@given(st.sets(st.integers(2, 20), max_size=2), FILLERS)
def test_a_slow_speaker_counts_as_well(left_out, fillers):
    said = spoken([n for n in range(20, 0, -1) if n not in left_out], fillers)
    assert slowly(4, said).value == score(4, said).value == 2 - len(left_out - {20})


@settings(max_examples=300)
@given(st.lists(st.sampled_from([7, 7, 7, 6, 8, 10, 3]), min_size=1, max_size=5), FILLERS)
def test_a_slow_speaker_subtracts_as_well(steps, fillers):
    said = spoken([100 - sum(steps[: i + 1]) for i in range(len(steps))], fillers)
    assert slowly(7, said).value == score(7, said).value == steps.count(7)
