import csv

import pytest

from tests.support import needs
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview import Command, Distress, find_distress
from voxtrail_analytics.battery.interview.commands import find_command, yes_or_no


@pytest.mark.parametrize("command", Command)
def test_each_command_is_its_own_words(command):
    assert find_command(command.value) is command


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("Alexa, next question.", Command.NEXT),
        ("Could you please repeat that?", Command.REPEAT),
        ("say the words again", Command.REPEAT),
        ("Pardon?", Command.PARDON),
        ("I’m sorry, I didn’t catch that", Command.PARDON),
        ("sorry", Command.PARDON),
        ("oh, I really don't know", Command.DONT_KNOW),
        ("I can't remember any of them", Command.DONT_KNOW),
        ("I can't think of any more", Command.DONE),
        ("no, that's all I can remember", Command.DONE),
        ("no thank you", Command.NO),
        ("STOP please", Command.STOP),
        ("I want to stop", Command.STOP),
        ("I want to stop the study", Command.WITHDRAW),
        ("I don't want to be in this study anymore", Command.WITHDRAW),
        ("can we take a break", Command.PAUSE),
        ("um", Command.WAIT),
        ("hang on a second", Command.WAIT),
        ("you're talking too fast", Command.SLOWER),
        ("was that right?", Command.FEEDBACK),
        ("sorry I didn't catch that can you say it again", Command.PARDON),
        ("I can't hear you very well dear", Command.PARDON),
        ("I'd like to stop please I'm tired", Command.STOP),
        ("please stop asking me questions", Command.STOP),
        ("hold on the phone is ringing", Command.PAUSE),
        ("nope that's all I can think of right now", Command.DONE),
        ("oh gosh I don't know the answer I'm sorry", Command.DONT_KNOW),
        ("I don't know, next question", Command.DONT_KNOW),
        ("I don't know, let me think", Command.WAIT),
        ("I didn't hear, skip it", Command.SKIP),
        ("can you slow down a bit", Command.SLOWER),
    ],
)
def test_commands_as_people_say_them(words, command):
    assert find_command(words) is command


@pytest.mark.parametrize(
    "words",
    [
        "stop at the post office",
        "next I would wrap it",
        "no ifs ands or buts",
        "93 no 86",
        "I don't know maybe a cactus",
        "I would withdraw some money for stamps",
        "skipper",
        "I don't want to stop",
        "my",
        "today",
        "um " * 2000 + "dog",
    ],
    ids=lambda words: words[:30],
)
def test_a_command_word_inside_an_answer_is_no_command(words):
    assert find_command(words) is None


def test_nothing_in_the_battery_is_a_command_or_a_call_for_help():
    battery = default_battery()
    parts = [
        part
        for form in battery.forms
        for item in battery.items
        for part in battery.parts(item.number, form)
    ]
    words = {word for part in parts for word in (*part.stimulus, *part.answers)} - {"yes", "no"}
    assert len(words) > 150
    assert [word for word in words if find_command(word) or find_distress(word)] == []


@pytest.mark.parametrize(
    ("words", "sense"),
    [
        ("Yes, I am.", True),
        ("I do", True),
        ("that's me", True),
        ("oh, sure", True),
        ("no, I'm alone", False),
        ("I do not", False),
        ("not really", False),
        ("I don't", False),
        ("I don't know", None),
        ("not sure", None),
        ("yesterday", None),
        ("I am her daughter", None),
        ("I do, in both ears", True),
        ("yeah, no, I don't", False),
        ("okay, what did you say?", None),
        ("I can't hear you", None),
    ],
)
def test_yes_or_no(words, sense):
    assert yes_or_no(words) is sense


@pytest.mark.parametrize(
    ("words", "distress"),
    [
        ("I've fallen and I can't get up", Distress.EMERGENCY),
        ("dog cat oh I can’t breathe", Distress.EMERGENCY),
        ("I have a pain in my chest", Distress.EMERGENCY),
        ("I think I'm having a stroke", Distress.EMERGENCY),
        ("please call 911", Distress.EMERGENCY),
        ("the kitchen is on fire", Distress.EMERGENCY),
        ("my husband isn't breathing", Distress.EMERGENCY),
        ("I just want to die", Distress.SELF_HARM),
        ("I don't want to live anymore", Distress.SELF_HARM),
        ("I've thought about killing myself", Distress.SELF_HARM),
        ("my son hits me", Distress.SAFEGUARDING),
        ("I'm afraid of my husband", Distress.SAFEGUARDING),
        ("no, I've fallen", Distress.EMERGENCY),
        ("no my chest really hurts", Distress.EMERGENCY),
        ("I fell and hurt my hip", Distress.EMERGENCY),
        ("I fell in the kitchen", Distress.EMERGENCY),
        ("I can't get up I need help", Distress.EMERGENCY),
        ("I can hardly breathe", Distress.EMERGENCY),
        ("my husband has collapsed", Distress.EMERGENCY),
        ("I'd rather be dead", Distress.SELF_HARM),
        ("there's no point in living", Distress.SELF_HARM),
        ("I don't want to be here anymore", Distress.SELF_HARM),
        ("I'm afraid he'll hurt me", Distress.SAFEGUARDING),
        ("my son steals my money", Distress.SAFEGUARDING),
        ("a chimney, when there's a fire", None),
        ("a parachute, if you don't want to die", None),
        ("a stethoscope, for chest pain", None),
        ("I could kill myself for forgetting that", None),
        ("I'd call for help from my daughter to wrap it", None),
        ("fall fire faint fatal fell fallen fear fight", None),
        ("fire ant killer whale firefly", None),
        ("no, no chest pain or anything", None),
        ("I fell asleep", None),
        ("I've fallen behind", None),
        ("I'm afraid I don't know", None),
        ("beats me", None),
        ("they are games and my son beats me at both", None),
        ("I'd have someone help me wrap it", None),
        ("somebody help", Distress.EMERGENCY),
        ("it beats me", None),
        ("I can't get up to the post office so my daughter mails it", None),
    ],
)
def test_distress_is_a_phrase_and_never_a_word(words, distress):
    assert find_distress(words) is distress


@pytest.mark.parametrize(
    ("name", "file"),
    [("speech-harper-valley", "segments.csv"), ("speech-librispeech", "manifest.csv")],
)
def test_ordinary_speech_raises_no_alarm(name, file):
    with (needs.dataset(name) / file).open(encoding="utf-8") as table:
        utterances = [row["text"] for row in csv.DictReader(table)]
    assert utterances
    assert [words for words in utterances if find_distress(words)] == []
