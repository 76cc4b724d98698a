import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxtrail_analytics.battery.interview import Reply, Segment
from voxtrail_analytics.battery.interview.reply import stimuli, text
from voxtrail_analytics.speech.analysis import Word
from voxtrail_skills.browser.speakers import Exchange, find_answer

DIGITS = Reply(
    segments=(text("Say these numbers back in the same order."), *stimuli(tuple("859"), 1)),
    reprompt="Take your time. Tell me what you can, or say: I don't know.",
)
MINUTE = Reply(
    segments=(
        text("List animals. Begin now."),
        Segment("quiet", seconds=60),
        text("That's the time."),
    )
)


def room(*heard, seconds_a_letter=0.08):
    """Stretches of speech, and the seconds of silence between them. "?" is speech with no words."""
    at, words, speech = 0.4, [], []
    for each in heard:
        if not isinstance(each, str):
            at += each
            continue
        start = at
        for word in each.split():
            end = at + max(len(word), 4) * seconds_a_letter
            words += [Word(word=word, start=at, end=end)] if word != "?" else []
            at = end
        speech.append((start, at))
    return Exchange(words, speech, at + 0.8)


def kept(exchange, reply, said="next question"):
    start, end, exclude = find_answer(exchange, reply, said)
    middles = [(word.word, (word.start + word.end) / 2) for word in exchange.words]
    return " ".join(
        word for word, at in middles if start < at < end and not any(a < at < b for a, b in exclude)
    )


ASKED = ("Say these numbers back in the same order.", 0.8, "8,", 0.45, "five,", 0.45)


@given(st.floats(0.045, 0.12), st.floats(0.3, 3.5), st.sampled_from(["8 5 9", "9 5", "859"]))
def test_saying_back_alexas_words_is_kept_and_hers_are_not_at_any_pace(pace, wait, answer):
    assert kept(room(*ASKED, "9.", wait, answer, seconds_a_letter=pace), DIGITS) == answer


def test_her_last_word_is_hers_even_if_it_was_misheard():
    assert kept(room(*ASKED, "mine", 1, "8 5 9"), DIGITS) == "8 5 9"


def test_a_one_word_prompt_that_was_not_recognised_does_not_swallow_the_answer():
    probe = Reply(segments=tuple(stimuli(("hammer",), 1)))
    assert kept(room(0.8, "?", 1.2, "yes"), probe) == "yes"


def test_an_answer_that_follows_with_no_silence_is_kept():
    assert kept(room("List animals. Begin now. dog cat", 1, "horse"), MINUTE, "") == "dog cat horse"


def test_a_reprompt_and_a_wake_word_are_left_out():
    exchange = room(*ASKED, "9", 3, "um", 5, DIGITS.reprompt, 1, "Alexa, 8 5 9")
    assert kept(exchange, DIGITS) == "um 8 5 9"


@pytest.mark.parametrize(
    "ending",
    [
        (40, "mouse That's the time.", 1, "next"),
        (2, "Alexa, next question."),
        ("elixir next question",),
        (2, "I like some", 0.4, "next question"),
    ],
)
def test_a_minute_ends_with_its_time_or_at_a_wake_word(ending):
    exchange = room("List animals. Begin now.", 1, "dog", 20, "cat", *ending)
    assert kept(exchange, MINUTE) == "dog cat"


@pytest.mark.parametrize(
    "heard", [(), ("8 5 9",), ("and now the weather for tomorrow", 1, "8 5 9")]
)
def test_nothing_is_kept_where_alexa_cannot_be_found(heard):
    assert find_answer(room(*heard), DIGITS, "859") is None
