"""Whole interviews, with a fake microphone that hears synthetic speech, and the real recogniser."""

import re

import numpy as np
import pytest

from tests.support import alexa, axe, factories
from tests.support.recording import (
    HELLO,
    PHONE,
    TABLET,
    enrolled,
    link_for,
    press,
    say,
    see,
    short_battery,
    silence,
    spoken_by_alexa,
    tablet_in_a_room,
    voiced,
)
from voxtrail.interviews.models import Piece, Recording
from voxtrail.jobs.models import Job, Queue
from voxtrail.jobs.runner import run_next
from voxtrail.results.models import Scoring
from voxtrail.studies.models import BatteryVersion
from voxtrail_analytics.speech.voice import Voice

pytestmark = [pytest.mark.browser, pytest.mark.models, pytest.mark.django_db(transaction=True)]

EVERY_IMPACT = ("minor", "moderate", "serious", "critical")


def form_of(participant):
    battery, form = (
        BatteryVersion.load(participant.study.battery_id),
        participant.visits.first().form,
    )
    return battery.form(form).words, lambda item: battery.parts(item, form)


def scored(participant):
    factories.run_jobs(Queue.QUICK, Queue.SPEECH)
    assert not Job.objects.exclude(error="")
    return Scoring.objects.get(session__participant=participant, current=True)


def check_layout(page, folder, name):
    for size in (PHONE, TABLET):
        page.set_viewport_size(size)
        page.screenshot(path=folder / f"{name}-{size['width']}.png")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert axe.violations(page, EVERY_IMPACT) == []


def test_an_interview_survives_a_reload_and_a_dropped_network(live_server, tmp_path):
    ada = enrolled(2, 5, 7, 10, 16)
    words, parts = form_of(ada)
    digits = [", ".join(part.stimulus) for part in parts(5)]
    recalled = [f"{words[1]}, {words[4]}, {words[8]}.", f"{words[2]}, and {words[5]}."]
    sevens, animals = "93, 86, 80, 73, 66.", "Dog, horse, elephant, zebra, rabbit, giraffe."
    voice = voiced([HELLO, *recalled, digits[0], "4, 4, 2, 7.", sevens, "It is east.", animals])
    address = live_server.url + link_for(ada)
    run_next(Queue.QUICK), run_next(Queue.BULK)  # the spare pace and form are not needed

    with tablet_in_a_room() as page:

        def answer(text):
            see(page, "Speak now")
            say(page, voice[text])
            press(page, "I have finished")

        page.goto(address)
        see(page, "Welcome, Ada")
        check_layout(page, tmp_path, "welcome")
        for label in ("Start", "Yes", "I can hear it well"):
            press(page, label)
        see(page, "Let us check the microphone")
        say(page, voice[HELLO])
        for label in ("Next", "Yes", "No", "Yes", "No", "No"):
            press(page, label)

        # The page is reloaded half way through recalling the words.
        see(page, "Speak now")
        assert not any(word in page.content().lower() for word in words)
        say(page, np.concatenate([voice[recalled[0]], silence(1.5)]))
        page.reload()
        press(page, "Carry on")
        see(page, "Please carry on")
        say(page, voice[recalled[1]])
        check_layout(page, tmp_path, "answering")
        press(page, "I have finished")

        answer(digits[0])
        answer("4, 4, 2, 7.")
        see(page, "Speak now")
        press(page, "Repeat, skip or stop")
        check_layout(page, tmp_path, "choices")
        press(page, "Skip this question")

        # The network goes during the sevens.
        see(page, "Speak now")
        page.context.set_offline(True)
        answer(sevens)
        page.get_by_text("The connection is down").wait_for()
        page.context.set_offline(False)
        answer("It is east.")

        see(page, "Speak now")
        say(page, voice[animals])
        page.get_by_text("You can close this page").wait_for()
        assert page.evaluate(LEFT_ON_THE_DEVICE) == 1  # the place, and no sound

    scoring = scored(ada)
    values = {int(item): score["value"] for item, score in scoring.items.items()}
    assert values == {2: 5, 5: 1, 7: 4, 10: 1, 16: 6}, scoring.items
    recordings = Recording.objects.order_by("pk")
    assert [each.answer.item for each in recordings] == [2, 2, 5, 5, 5, 7, 10, 16]
    assert recordings.last().seconds > 9.5
    assert "interruptions" not in scoring.session.conditions
    assert not scoring.session.missing_sounds.exists()


LEFT_ON_THE_DEVICE = """new Promise((resolve) => {
    indexedDB.open("voxtrail").onsuccess = ({ target }) => {
        const count = target.result.transaction("kept").objectStore("kept").count();
        count.onsuccess = () => resolve(count.result);
    };
})"""
CLOCK_SEVEN_MINUTES_FAST = "{ const now = Date.now; Date.now = () => now() + 420_000; }"


@pytest.mark.urls("tests.support.alexa")
def test_alexa_with_a_recorder_scores_the_participant_and_never_alexa(live_server, files, tmp_path):
    # The recogniser sometimes trips on the real phrase in a synthetic voice.
    battery = short_battery(2, 7, 8, 16, minute=20).replace("Methodist Episcopal", "Sunday morning")
    ada = enrolled(battery=battery)
    words, _ = form_of(ada)
    recalled = [f"{words[7]}, {words[4]}.", f"{words[2]}, and {words[5]}."]
    sevens, animals = "93, 86, 80, 73, 66.", "Dog, horse, elephant, zebra, rabbit."
    phrase, barge_in = "Sunday morning.", "Alexa, next question."
    voice = voiced([HELLO, *recalled, "That's all.", sevens, phrase, animals, barge_in])

    with tablet_in_a_room(CLOCK_SEVEN_MINUTES_FAST) as page:

        def alexa_says(ssml):
            """In a voice, and at a pace, that the server knows nothing of."""
            pieces = list(spoken_by_alexa(ssml))
            sounds = voiced([p for p in pieces if isinstance(p, str)], Voice.PROMPT, pace=1.15)
            say(page, np.concatenate([sounds[p] if p in sounds else silence(p) for p in pieces]))

        def reply(text, alexa_hears):
            say(page, np.concatenate([silence(0.7), voice[text], silence(0.8)]))
            return echo.say(alexa_hears)

        page.goto(live_server.url + link_for(ada, "alexa-recorded"))
        press(page, "Start")
        press(page, "Yes")
        see(page, "Let us check the microphone")
        say(page, voice[HELLO])
        press(page, "Next")
        see(page, "Recording. Now say")
        check_layout(page, tmp_path, "recorder")
        echo = alexa.start(ada)
        page.reload()
        press(page, "Start")
        press(page, "Yes")
        page.get_by_text("Answer Alexa as usual").wait_for()

        alexa_says(alexa.talk(echo, ada, until=2).ssml)
        # Alexa mishears, and only the recording has it right.
        alexa_says(reply(recalled[0], "banana").ssml)
        alexa_says(reply(recalled[1], "pajamas").ssml)
        heard = reply("That's all.", "that's all")

        page.context.set_offline(True)
        alexa_says(heard.ssml)
        say(page, silence(5))
        alexa_says(heard.response["reprompt"]["outputSpeech"]["ssml"])
        heard = reply(sevens, "93 86 80 73 66")
        page.context.set_offline(False)

        alexa_says(heard.ssml)
        alexa_says(reply(phrase, "sunday morning").ssml)
        say(page, np.concatenate([silence(0.5), voice[animals], silence(1), voice[barge_in]]))
        say(page, silence(0.6))
        assert "That's everything" in echo.intend("AMAZON.NextIntent").text
        page.get_by_text("You can close this page").wait_for()

    factories.run_jobs()
    assert not Scoring.objects.exists()  # not until it has been cut
    scoring = scored(ada)
    values = {int(item): score["value"] for item, score in scoring.items.items()}
    assert values == {2: 4, 7: 4, 8: 1, 16: 5}, [each["text"] for each in scoring.items.values()]
    texts = {item: score["text"] for item, score in scoring.items.items()}
    lengths = {item: len(re.findall(r"\w+", text)) for item, text in texts.items()}
    assert lengths == {"2": 5, "7": 5, "8": 2, "16": 5}, texts  # and not a word of Alexa's
    timing = Recording.objects.get(answer__item=7).analysis.measures["timing"]
    assert timing["latency"] < 4  # from the reprompt's end
    assert scoring.session.channel == "alexa-recorded"
    assert (Piece.objects.count(), files("pieces")) == (0, [])
