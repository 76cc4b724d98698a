"""Helpers for tests of the channels that record."""

import io
import re
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4
from xml.etree import ElementTree

import av
import numpy as np
from django.test import Client

from tests.support import factories
from tests.support.browser import chromium
from voxtrail.interviews.services.links import issue_link
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.services.studies import change_battery
from voxtrail_analytics.battery.definition import battery_text
from voxtrail_analytics.speech.audio import RATE, to_wav
from voxtrail_analytics.speech.voice import Voice, synthesize_all

TABLET, PHONE = {"width": 768, "height": 1024}, {"width": 360, "height": 640}
HELLO = "Hello, I am ready to begin."
# What each browser's recorder writes: a stream, with no length at its head.
BROWSERS = {
    "chrome": ("webm", "libopus", {"live": "1"}),
    "firefox": ("ogg", "libopus", {}),
    "safari": (
        "mp4",
        "aac",
        {"movflags": "empty_moov+default_base_moof", "frag_duration": "500000"},
    ),
}


def short_battery(*items, minute=10):
    """The file of a battery with only these items, and a short minute."""
    text = battery_text().replace("time_limit = 60", f"time_limit = {minute}")
    blocks = re.split(r"(?m)^(?=\[\[(?:items|substitutes|practice)\]\])", text)
    numbers = [re.match(r"\[\[items\]\]\nnumber = (\d+)", block) for block in blocks]
    return "".join(b for b, n in zip(blocks, numbers, strict=True) if not n or int(n[1]) in items)


def enrolled(*items, minute=10, battery="", **study):
    """Ada, in a simulated study whose battery has only these items, if any are given."""
    study = factories.study(**{"simulated": True} | study)
    if items or battery:
        source = battery or short_battery(*items, minute=minute)
        change_battery(by=OPERATOR, study=study, source=source)
    return factories.participant(study, identity={"given_name": "Ada"}, timezone="UTC")


def link_for(participant, channel="browser", visit=1):
    """Its path."""
    visit = participant.visits.get(number=visit)
    return urlsplit(issue_link(by=OPERATOR, visit=visit, channel=channel)).path


def recorded_by(browser, seconds=2.0):
    container, codec, options = BROWSERS[browser]
    samples = np.sin(np.arange(int(48_000 * seconds)) / 20, dtype=np.float32)[None] / 4
    file = io.BytesIO()
    with av.open(file, "w", container, options=options) as output:
        stream = output.add_stream(codec, rate=48_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="mono")
        frame.sample_rate, frame.pts = 48_000, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


class Tablet:
    """Makes the requests that the interview's page makes."""

    def __init__(self, path):
        self.path, self.client, self.view = path, Client(enforce_csrf_checks=True), None

    def post(self, endpoint, data=b""):
        kind = "application/json" if isinstance(data, dict) else "application/octet-stream"
        return self.client.post(self.path + endpoint, data, kind)

    def begin(self, **more):
        return self._turn("begin", more)

    def press(self, button, *sounds):
        return self._turn("press", {"after": self.view["turn"], "button": button, "sounds": sounds})

    def past_the_checks(self):
        self.begin()
        for button in ("yes", "no", "yes", "no", "no"):
            self.press(button)
        return self

    def answer(self, data, button="done"):
        key = str(uuid4())
        self.press(button, key)
        if data:
            assert self.post(f"sound/{key}", data).status_code == 200
        return key

    def _turn(self, endpoint, body):
        self.last = endpoint, {"id": str(uuid4())} | body
        response = self.post(*self.last)
        assert response.status_code == 200, response.content
        self.view = response.json()
        return self.view


def voiced(texts, voice=Voice.MAN, pace=0.85):
    return dict(zip(texts, synthesize_all(texts, voice, pace=pace), strict=True))


def spoken_by_alexa(ssml):
    """Words and seconds of silence, as far as any quiet minute."""
    for element in ElementTree.fromstring(ssml).iter():
        if element.tag == "audio":
            return
        if element.tag == "break":
            yield int(element.get("time").removesuffix("ms")) / 1000
        yield from (text.strip() for text in (element.text, element.tail) if text and text.strip())


@contextmanager
def tablet_in_a_room(*scripts):
    """A page with a fake microphone. It fails its test if a script on it throws."""
    errors = []
    with chromium("--autoplay-policy=no-user-gesture-required", "--mute-audio") as browser:
        page = browser.new_page(viewport=TABLET)
        page.set_default_timeout(90_000)
        page.add_init_script(path=Path(__file__).with_name("microphone.js"))
        page.on("pageerror", lambda error: errors.append(str(error)))
        for script in scripts:
            page.add_init_script(script)
        yield page
    assert errors == []


def say(page, samples):
    page.evaluate("sound => say(sound)", b64encode(to_wav(samples)).decode())


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def see(page, heading):
    page.get_by_role("heading", name=heading).wait_for()
