import pytest

from voxtrail_analytics.speech.measures import lexical, timing


def test_timing():
    assert timing([(2, 3), (4, 6), (9, 10)], (), "a b c d").as_dict() == {
        "latency": 2,
        "speech_seconds": 4,
        "answer_seconds": 8,
        "pause_count": 2,
        "pause_seconds": 4,
        "mean_pause": 2,
        "longest_pause": 3,
        "pause_share": 0.5,
        "speech_rate": 0.5,
        "articulation_rate": 1,
    }


def test_a_prompt_is_neither_latency_nor_a_pause():
    found = timing([(5, 6), (20, 21)], [(0, 4), (15, 17)], "cat dog").as_dict()
    assert (found["latency"], found["pause_count"], found["mean_pause"]) == (1, 0, None)


@pytest.mark.parametrize(
    ("figures", "words"),
    [("93, 80, 17", "ninety-three eighty seventeen"), ("15217", "um one five two one seven")],
)
def test_a_rate_does_not_depend_on_how_numbers_are_written(figures, words):
    assert timing([(0, 2)], (), figures) == timing([(0, 2)], (), words)


def test_lexical_measures_leave_out_fillers():
    found = lexical("Um, I'd wrap it, it, uh, in something.").as_dict()
    assert (found["word_count"], found["distinct_words"], found["immediate_repeats"]) == (6, 5, 1)
    assert (found["pronoun_share"], found["vague_word_share"]) == (3 / 6, 1 / 6)
    assert found["moving_type_token_ratio"] is None


def test_undefined_measures_are_missing():
    assert lexical("Hmm...") is None
    assert lexical("cat dog").as_dict()["honore_statistic"] is None
