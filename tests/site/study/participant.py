"""A participant, who knows only what they hear and what comes in the mail."""

import re
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from tests.site.study.staff import photograph
from tests.site.study.world import World, link_in
from tests.support.recording import (
    HELLO,
    press,
    say,
    see,
    silence,
    spoken_by_alexa,
    tablet_in_a_room,
    voiced,
)
from voxtrail_analytics.speech.audio import to_wav
from voxtrail_analytics.speech.voice import Voice

ITEMS = (1, 2, 7, 14)  # the date, a list of words, serial sevens, and the words again
SEVENS = "93, 86, 79, 72, 65."


@dataclass
class Participant:
    world: World
    code: str
    name: str
    born: str = "1948-03-25"
    shares: str = "yes"
    remembers: int = 7  # of the ten words
    sevens: str = SEVENS
    _words: list = field(default_factory=list)

    def __post_init__(self):
        self.email, self.echo = f"{self.code}@example.org", self.world.echo()

    def reply_to(self, question):
        if listed := re.search(r"any order\.\s(.+)\sNow tell me", question):
            self._words = re.findall(r"\w+", listed[1])
        if two := re.search(r"back to me\. (.+)", question):
            return two[1]
        replies = {
            "Am I speaking|happy to go ahead": "yes",
            "today's date": self._date(),
            "Now tell me the words|Recall the list": self._recalled(),
            "Subtract 7": self.sevens,
            "practice|hearing aids|unwell|helping you|Any others|remind you": "no",
        }
        return next((say for cue, say in replies.items() if re.search(cue, question)), "that's all")

    def link_echo(self, code):
        assert "eight digit code" in self.echo.open().text
        assert f"Am I speaking with {self.name}?" in self.echo.say(code).text
        self.echo.say("stop")

    def talk_to_alexa(self):
        """Gives all that Alexa said."""
        heard = [self.echo.open()]
        while heard[-1].listening:
            assert len(heard) < 40, [each.text for each in heard]
            heard.append(self.echo.say(self.reply_to(heard[-1].text)))
        return " ".join(each.text for each in heard)

    def talk_to_the_page(self):
        """The page's voice is not listened to, so its words are guessed."""
        guess = "Table, and window."
        answers = {
            "today's date": self._date(),
            "Now tell me the words": guess,
            "Subtract 7": self.sevens,
            "Recall the list": guess,
        }
        voice = voiced([HELLO, *{*answers.values()}])
        with self._open_link() as page:
            press(page, "I can hear it well")
            self._check_microphone(page, voice)
            for label in ("Yes", "No", "Yes", "No", "No"):
                press(page, label)
            for cue, words in answers.items():
                see(page, "Speak now")
                page.get_by_text(cue).wait_for()
                say(page, voice[words])
                photograph(page, "Participant")
                press(page, "I have finished")
            self._finish(page)

    def talk_to_alexa_with_a_recorder(self):
        hello = voiced([HELLO])
        with self._open_link() as page:
            self._check_microphone(page, hello)
            see(page, "Recording. Now say")
            photograph(page, "Participant")
            heard = self.echo.open()
            while "today's date" not in heard.text:
                heard = self.echo.say(self.reply_to(heard.text))
            while "That's everything" not in heard.text:
                words = self.reply_to(heard.text)
                # In a hurry, and with no pauses between the list's words.
                asked = " ".join(p for p in spoken_by_alexa(heard.ssml) if isinstance(p, str))
                voice = voiced([asked, words], Voice.PROMPT, pace=1.2)
                say(page, np.concatenate([voice[asked], silence(0.6), voice[words], silence(0.6)]))
                heard = self.echo.say(words)
            self.echo.say("no")
            self._finish(page)

    def answer_aloud(self, questions):
        answers = [self.reply_to(question) for question in questions]
        voice = voiced(list({*answers}))
        return [to_wav(voice[answer]) for answer in answers]

    def _date(self):
        day = self.world.today
        return f"{day:%A, %B} {day.day}, {day.year}."

    def _recalled(self):
        return ", ".join(self._words[: self.remembers]) or "I don't know"

    @contextmanager
    def _open_link(self):
        with tablet_in_a_room() as page:
            page.goto(link_in(self.world.post.read(self.email, "link for your voice interview")))
            see(page, f"Welcome, {self.name}")
            photograph(page, "Participant")
            press(page, "Start")
            press(page, "Yes")
            yield page

    def _check_microphone(self, page, voice):
        see(page, "Let us check the microphone")
        say(page, voice[HELLO])
        press(page, "Next")

    def _finish(self, page):
        page.get_by_text("You can close this page").wait_for()
        photograph(page, "Participant")
