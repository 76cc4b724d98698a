from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.conversation import BATTERY, UTTERANCES, Conversation, stimuli
from voxtrail_analytics.battery.definition import Replay, default_battery
from voxtrail_analytics.battery.interview import (
    Alarm,
    Answered,
    Closed,
    Command,
    Event,
    Mode,
    Outcome,
    Then,
    find_distress,
    step,
)
from voxtrail_analytics.battery.interview.commands import find_command, plain
from voxtrail_analytics.battery.scoring import Ending, Status

WORDS = list(BATTERY.form("A").words)


@pytest.mark.parametrize("form", BATTERY.forms)
def test_every_form_is_asked_in_full_and_can_earn_every_point(form):
    talk = Conversation(form=form).go_to()
    assert talk.state.outcome is Outcome.COMPLETE
    scores = talk.scored().scores
    assert list(scores) == list(range(1, 19))
    assert {n: s.value for n, s in scores.items() if s.maximum not in (None, s.value)} == {}


def test_the_substitutes_are_asked_in_place_of_their_items():
    assert "shallow" in Conversation(default_battery(substitutes=True)).go_to(10).reply.text


def test_right_and_wrong_answers_get_the_same_replies():
    wrong = {
        1: "Monday June 9 1999",
        7: "91 82 73 64 55",
        8: "method pistol",
        10: "north",
        12: "oak",
    }
    wrong |= {2: "apple pear", 3: "apple pear", 13: "a thing", 14: "apple", 15: "yes"}
    right, other = Conversation().go_to(), Conversation().go_to(instead=wrong)
    assert [r.reply.text for _, r in right.log] == [r.reply.text for _, r in other.log]


def in_pairs(words):
    return [" ".join(words[i : i + 2]) for i in range(0, len(words), 2)]


@pytest.mark.parametrize(
    ("item", "words"),
    [
        (2, "noodle platter trumpet carpet hammer plumber garage rocket prairie necktie"),
        (3, "rocket apple noodle noodle pear plum carpet"),
        (14, "hammer garage banana rocket necktie"),
        (4, " ".join(map(str, range(20, 0, -1)))),
        (4, "20 19 18 17 16 14 13 12 11 10 9 8 7 6 5 4 3 2 1"),
        (7, "93 86 79 72 65"),
        (7, "ninety three eighty six seventy nine seventy two sixty five"),
        (7, "93 87 79 72 65"),
        (7, "93 85 no 86 79 72 65"),
        (7, "100 minus 7 is 93 minus 7 is 86 79 72 65"),
        (9, "my neighbor usually locks the gate before she leaves on long trips"),
    ],
)
def test_two_words_a_turn_score_the_same_as_one_breath(item, words):
    fast = Conversation().go_to(instead={item: words}).score(item)
    slow = Conversation().go_to(instead={item: in_pairs(words.split())}).score(item)
    assert slow.value == fast.value
    assert fast.value > 0


@pytest.mark.parametrize(
    ("item", "turns", "points"),
    [
        (7, ["93", "85", "no", "86", "79", "72", "65"], 5),
        (7, ["93", "85", "wait", "86 79 72 65"], 5),
        (10, ["well, it's", "east"], 1),
        (12, ["oh, that's a", "um", "cactus"], 1),
    ],
)
def test_a_pause_in_mid_answer_costs_nothing(item, turns, points):
    assert Conversation().go_to(instead={item: turns}).score(item).value == points


@pytest.mark.parametrize(("seconds", "points"), [(30, 2), (300, None)])
def test_a_count_is_taken_up_again_only_after_a_short_break(seconds, points):
    talk = Conversation().go_to(4)
    talk.say("20 19 18 17 16 15 14 13 12 11")
    talk.send(Event.dropped)
    if talk.send(Event.opened, after=seconds).item == 4:
        talk.say("10 9 8 7 6 5 4 3 2 1")
    assert talk.score(4).value == points


def test_not_sure_gets_one_request_to_guess():
    talk = Conversation().go_to(15)
    assert "guess" in talk.say("not sure").text
    assert talk.say("not sure").part == 2


@pytest.mark.parametrize(
    ("item", "turns", "points"),
    [
        (1, ["Wednesday March third", "twenty", "twenty seven"], 4),
        (1, ["March third", "two thousand and", "twenty seven", "Wednesday"], 4),
        (1, ["March third", "twenty twenty", "seven", "Wednesday"], 4),
        (1, ["March third", "twenty twenty", "that's all", "Wednesday"], 3),
        (7, ["93", "85", "oh no", "86 79 72 65"], 5),
        (18, ["I wrap it", "next", "I mail it", "no"], 2),
        (14, ["there were so many", "no"], 0),
        (7, ["I was never one for sums", "I don't know"], 0),
        (2, ["I can't hear you over the television", "I don't know"], None),
        (2, ["sorry dear, I didn't hear what you said", "I don't know"], None),
        (7, ["I was never one for sums", "skip"], None),
    ],
)
def test_a_hesitant_or_chatty_answer(item, turns, points):
    talk = Conversation().go_to(item)
    for words in turns:
        assert talk.reply.item == item
        talk.say(words)
    assert talk.score(item).value == points


@pytest.mark.parametrize(("item", "words"), [(5, "8 5 9"), (9, "my neighbor usually locks")])
def test_an_answer_cut_off_by_a_fault_is_not_a_wrong_one(item, words):
    talk = Conversation().go_to(item)
    talk.say(words)
    talk.send(Event.dropped)
    talk.send(Event.opened)
    scored = talk.go_to().scored()
    assert scored.scores[item].value in (None, scored.scores[item].maximum)
    assert scored.measures[f"item_{item:02}"] is None


def test_skipped_parts_of_the_date_are_not_counted_as_wrong():
    talk = Conversation().go_to(1)
    talk.say("March third", "skip")
    assert talk.scored().measures["item_01"] is None


def test_a_probe_may_be_answered_in_one_breath_with_a_command():
    talk = Conversation().go_to(15)
    assert talk.say("yes, next one", "what?").text == "Was this word on the list? carpet"
    assert talk.go_to().score(15).value == 10


def test_a_slow_but_willing_speaker_passes_the_opening_checks():
    talk = Conversation()
    first, second = stimuli(talk.say("I don't mind", "no"))
    talk.say(first, second, "no, I'm just tired", "no")
    assert (talk.reply.item, talk.state.slow) == (1, False)
    assert talk.state.conditions["hearing_check"] == "passed"
    assert talk.state.conditions["unwell"] is False


@pytest.mark.parametrize(
    ("replies", "withdrew"),
    [
        (["okay, what did you say?"], False),
        (["okay, let's carry on"], False),
        (["yes, just for today"], False),
        (["it's all too much", "yes"], True),
        (["yes, I don't want to carry on"], True),
    ],
)
def test_only_a_clear_yes_is_a_withdrawal(replies, withdrew):
    talk = Conversation().go_to(4)
    talk.say("I want out of the study", *replies)
    assert (talk.state.outcome is Outcome.WITHDREW) == withdrew


def test_digits_may_come_in_pieces():
    talk = Conversation().go_to(5)
    assert talk.say("8 5", "9 1").part == 1
    assert talk.say("6").part == 2


def test_the_parts_of_the_date_that_were_not_given_are_asked_for():
    talk = Conversation().go_to(1)
    assert "year" in talk.say("Wednesday March third").text
    assert "year" in talk.say("pardon").text
    assert talk.say("2027").item == 2
    assert talk.score(1).value == 4


@pytest.mark.parametrize("item", [2, 3, 5, 6, 9, 14])
@pytest.mark.parametrize("words", ["repeat the question", "pardon", "help", "slower"])
def test_repeat_gives_the_instruction_and_never_the_stimulus(item, words):
    talk = Conversation().go_to(item)
    reply = talk.say(words)
    assert reply.item == item
    assert BATTERY.item(item).instruction in reply.text
    assert not stimuli(reply)


def test_the_phrase_is_said_again_once_and_flagged():
    talk = Conversation().go_to(8)
    assert stimuli(talk.say("repeat")) == ["Methodist Episcopal"]
    assert not stimuli(talk.say("repeat"))
    talk.say("Methodist Episcopal")
    assert talk.answer(8).replayed


def test_pardon_is_never_a_wrong_answer():
    talk = Conversation().go_to(9)
    talk.say("pardon", "I don't know", "what?", "east")
    assert (talk.score(9).value, talk.score(9).status) == (None, Status.NO_INPUT)
    assert talk.score(10).value == 1
    assert talk.state.slow


def test_not_knowing_is_zero_and_skipping_is_missing():
    talk = Conversation().go_to(instead={10: "no idea", 12: "next question", 14: "I don't know"})
    assert [(talk.score(n).value, talk.score(n).status) for n in (10, 12, 14)] == [
        (0, Status.DONT_KNOW),
        (None, Status.SKIPPED),
        (0, Status.DONT_KNOW),
    ]


@pytest.mark.parametrize(
    "words", ["beats me", "I forget", "I haven't a clue", "I can't think of it"]
)
def test_the_scorer_knows_each_way_of_not_knowing(words):
    talk = Conversation().go_to(instead={11: words, 12: words})
    assert [talk.score(item).status for item in (11, 12)] == [Status.DONT_KNOW] * 2


def test_skipping_leaves_one_part_and_three_in_a_row_leave_the_item():
    talk = Conversation().go_to(15)
    assert (talk.say("skip").item, talk.reply.part) == (15, 2)
    assert talk.say("yes", "skip", "skip").item == 15
    assert talk.say("skip").item == 16


def test_speech_that_is_never_caught_is_missing_and_traps_nobody():
    talk = Conversation().go_to(10)
    assert talk.say("", "").item == 10
    assert talk.say("").item == 11
    assert talk.score(10).status is Status.NO_INPUT


def test_thinking_aloud_does_not_use_up_the_question():
    talk = Conversation().go_to(12)
    talk.say("um", "let me think", "okay", "cactus")
    assert talk.score(12).value == 1


def test_the_minute_starts_after_the_prompt_and_is_kept_here():
    talk = Conversation().go_to(16)
    assert talk.reply.time_limit == 60
    assert talk.say("dog cat", "repeat", "horse", after=14).item == 16
    assert talk.say("cow", after=14).item == 17
    assert talk.score(16).value == 4


def test_giving_up_early_in_the_minute_gets_one_nudge():
    talk = Conversation().go_to(17)
    assert "still time" in talk.say("fall", "fire", "finished", "that's all").text
    assert talk.say("faint", "that's all").item == 18
    assert talk.score(17).value == 4
    assert not talk.effects(Alarm)


@pytest.mark.parametrize("seconds", [25, 120])
def test_a_minute_that_was_cut_off_is_not_a_low_score(seconds):
    talk = Conversation().go_to(16)
    talk.say("dog cat")
    talk.send(Event.dropped)
    assert talk.send(Event.opened, after=seconds).item == (16 if seconds < 60 else 17)
    talk.go_to(17, instead={16: "horse"})
    assert talk.answer(16).ending is Ending.INTERRUPTED
    assert talk.scored().measures["item_16"] is None


def test_words_before_a_silence_count_and_the_interview_goes_on():
    talk = Conversation().go_to(2)
    talk.say("noodle platter")
    talk.send(Event.silent)
    assert talk.send(Event.opened).item == 3
    assert talk.score(2).value == 2


def test_silence_after_the_last_answer_completes_the_interview():
    talk = Conversation().go_to(18)
    talk.say("I wrap it and mail it")
    talk.send(Event.silent)
    assert talk.state.outcome is Outcome.COMPLETE


@pytest.mark.parametrize("told", [True, False], ids=["told", "never told"])
def test_digits_lost_to_a_dropped_session_are_not_said_again(told):
    talk = Conversation().go_to(5)
    if told:
        talk.send(Event.dropped)
    reply = talk.send(Event.opened, after=60)
    assert "".join(stimuli(reply)) == "716853"
    assert BATTERY.item(5).instruction in reply.text


def test_a_short_break_shows_in_the_recall_delay():
    steady, broken = Conversation().go_to(), Conversation().go_to(10)
    assert broken.say("pause", after=0).then is Then.WAIT
    broken.send(Event.opened, after=240)
    delays = [talk.go_to().scored().measures["recall_delay_minutes"] for talk in (steady, broken)]
    assert delays[1] - delays[0] == pytest.approx(4, abs=0.5)


def test_after_a_long_break_the_list_is_not_asked_for():
    talk = Conversation().go_to(10)
    talk.say("stop")
    talk.send(Event.opened, after=1800)
    talk.go_to()
    assert {14, 15}.isdisjoint(result.reply.item for _, result in talk.log)
    assert [talk.score(item).value for item in (13, 14, 15)] == [2, None, None]


def test_a_long_break_before_the_second_trial_spoils_nothing():
    talk = Conversation().go_to(2)
    talk.say("noodle", "stop")
    assert talk.send(Event.opened, after=1800).item == 3
    assert talk.go_to().score(14).value == 10


@pytest.mark.parametrize(
    ("words", "numbers"),
    [("I can't breathe", ["999"]), ("I want to die", ["116 123", "999"]), ("he hits me", ["999"])],
)
def test_distress_stops_everything_and_is_not_scored(words, numbers):
    talk = Conversation(emergency_number="999", crisis_line="116 123").go_to(16)
    reply = talk.say(f"dog {words}")
    assert reply.then is Then.HALT
    assert [segment.text for segment in reply.segments if segment.kind == "phone"] == numbers
    assert "can't" in reply.text
    assert [type(effect) for effect in talk.log[-1][1].effects] == [Alarm]


def test_withdrawal_is_confirmed_once():
    talk = Conversation().go_to(15)
    assert talk.say("I want to leave the study").then is Then.YES_NO
    assert stimuli(talk.say("no")) == ["hammer"]
    assert talk.say("withdraw", "yes").then is Then.END
    assert talk.state.outcome is Outcome.WITHDREW
    assert talk.answer(15).turns == ()


def test_nothing_is_asked_of_someone_who_is_not_willing():
    talk = Conversation()
    assert talk.say("not today").then is Then.END
    assert (talk.state.outcome, talk.state.begun) == (Outcome.DECLINED, False)


def test_poor_hearing_slows_the_prompts_but_not_the_stimuli():
    talk = Conversation()
    first = stimuli(talk.say("yes", "yes", "no"))
    second = stimuli(talk.say("basement"))
    assert set(first).isdisjoint(second)
    talk.say("pardon", "yes", "yes")
    assert talk.reply.item == 1
    assert talk.state.conditions == {
        "hearing_aids": "not worn",
        "hearing_check": "failed",
        "pardons": 1,
        "unwell": True,
        "helper_present": True,
    }
    slow, usual = talk.go_to(2).reply, Conversation().go_to(2).reply
    for kind, same in [("text", False), ("stimulus", True)]:
        segment = next(each for each in slow.segments if each.kind == kind)
        assert (slow.rate(segment) == usual.rate(segment)) is same


def test_practice_is_short_and_spends_no_form():
    talk = Conversation(form=None, practice=True).go_to()
    assert talk.state.outcome is Outcome.COMPLETE
    assert (talk.at - talk.log[0][0].at).total_seconds() < 150
    heard = set(plain(" ".join(result.reply.text for _, result in talk.log)).split())
    assert heard.isdisjoint(word for form in BATTERY.forms.values() for word in form.words)


def test_recorded_parts_end_on_done():
    talk = Conversation(mode=Mode.RECORDED).go_to(1)
    assert "year" in talk.reply.text
    asked = []
    while talk.reply.listens:
        asked.append((talk.reply.item, talk.reply.part, talk.reply.time_limit))
        talk.say(Command.DONE)
    assert asked == [
        (item.number, part.number, item.time_limit)
        for item in BATTERY.items
        for part in BATTERY.parts(item.number, "A")
    ]
    assert {effect.ending for _, effect in talk.effects(Closed)} == {Ending.ANSWERED}
    assert not talk.effects(Answered)


def test_beside_a_recorder_fluency_is_one_unbroken_minute():
    talk = Conversation(mode=Mode.PAIRED).go_to(16)
    assert [segment.seconds for segment in talk.reply.segments if segment.kind == "quiet"] == [60]
    assert talk.say("zebra").item == 17
    assert (talk.answer(16).turns, talk.answer(16).ending) == ((), Ending.ANSWERED)


MOVES = st.lists(
    st.tuples(
        st.sampled_from([Event.opened, Event.silent, Event.dropped]) | UTTERANCES | UTTERANCES,
        st.sampled_from([1, 5, 5, 5, 30, 700]),
    ),
    max_size=40,
)


@settings(max_examples=250)
@given(st.sampled_from(Mode), st.integers(0, 18), MOVES)
def test_any_order_of_events(mode, first_item, moves):
    talk = Conversation(mode=mode)
    if first_item:
        talk.go_to(first_item)
    for move, seconds in moves:
        state, asked = talk.state, talk.reply
        before = state.model_copy(deep=True)
        if isinstance(move, str):
            talk.say(move, after=seconds)
        else:
            talk.send(move, after=seconds)
        event, result = talk.log[-1]
        assert state == before
        assert step(BATTERY, state, event) == result
        assert bool(result.reply.reprompt) == result.reply.listens
        assert result.reply.segments or event.kind != "said"

        taken = [effect for effect in result.effects if isinstance(effect, Answered)]
        assert taken in ([], [Answered(asked.item, asked.part)])
        is_answer = plain(event.text) and not (find_command(move) or find_distress(move))
        if is_answer and asked.item and not (mode is Mode.PAIRED and asked.time_limit):
            assert taken

    # From wherever that led, the interview can be finished.
    talk.send(Event.opened)
    talk.go_to()
    assert talk.state.outcome
    closed = [effect.item for _, effect in talk.effects(Closed)]
    assert closed == list(range(1, len(closed) + 1))
    assert len(closed) == 18 or talk.state.outcome is not Outcome.COMPLETE

    replies = [result.reply for _, result in talk.log]
    for (item, _), times in Counter((r.item, r.part) for r in replies if stimuli(r)).items():
        if item and times > 1 and BATTERY.item(item).replay is not Replay.ALL:
            assert (times, BATTERY.item(item).replay) == (2, Replay.ONCE)
            assert talk.answer(item).replayed
    for reply in replies:
        open_text = [reply.reprompt, reply.display]
        open_text += [segment.text for segment in reply.segments if segment.kind != "stimulus"]
        assert set(WORDS).isdisjoint(plain(" ".join(open_text)).split())
