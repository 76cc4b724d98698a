"""People for the dashboard to show, and ways to read what it shows."""

import json
import re

import numpy as np
from django.urls import reverse

from tests.support import factories
from tests.support.interviews import add_sound, hold_session
from tests.support.results import enrolled
from voxtrail.jobs.models import Job
from voxtrail.results.models import Analysis
from voxtrail_analytics.speech.audio import RATE, to_wav

FAILING = {2: "I don't know", 3: "I don't know", 14: "I don't know", 16: "dog cat"}
TIMING = {"latency": 0.2, "speech_seconds": 0.9, "answer_seconds": 2.3, "pause_seconds": 1.4}
TIMING |= {"pause_count": 1, "pause_share": 0.61, "speech_rate": 0.875, "articulation_rate": 2.2}
# True once every chart on the page has been drawn.
DRAWN = """() => !document.querySelector("._dash-loading, [aria-busy]") &&
    [...document.querySelectorAll(".chart")].every((chart) => chart.querySelector(".trace, .hm"))"""


def url(name, *args):
    return reverse(f"dashboard:{name}", args=args)


def followed(study, *visits, **fields):
    """Someone with a scored Alexa session for each of `visits`, which replace some answers."""
    participant = enrolled(study, **fields)
    for number, instead in enumerate(visits, start=1):
        if instead is not None:
            hold_session(participant, number, instead=instead)
    factories.run_jobs()
    return participant


def declining(study, **fields):
    return followed(study, {}, {}, FAILING, **fields)


def latest(participant):
    return participant.sessions.latest("started_at")


def recorded(session, item=16):
    """Three seconds of a tone, stored with an analysis so that no speech model has to load."""
    tone = (0.2 * np.sin(np.arange(3 * RATE) / 8)).astype(np.float32)
    recording = add_sound(session.answers.get(item=item), to_wav(tone))
    Job.objects.filter(kind="results.analyse").delete()
    Analysis.objects.create(
        recording=recording,
        versions={"recogniser": "a recogniser", "timing": "timing 1"},
        text="dog cat",
        words=[{"word": "dog", "start": 0.2, "end": 0.6}, {"word": "cat", "start": 2, "end": 2.5}],
        pauses=[[0.6, 2]],
        peaks=[0.2, 0.5, 0, 0, 0.4, 0.1],
        measures={"timing": TIMING},
        missing={"egemaps": "Too little speech."},
        salience=[{"start": 0, "end": 2, "value": 0.4}, {"start": 2, "end": 3, "value": -0.1}],
    )
    return recording


def callback_body(panel, subject, query=""):
    """What Dash's renderer sends when a page's controls change."""
    return {
        "output": f"{panel}.children",
        "outputs": {"id": panel, "property": "children"},
        "inputs": [{"id": f"{panel}-query", "property": "data", "value": query}],
        "state": [{"id": f"{panel}-subject", "property": "data", "value": subject}],
        "changedPropIds": [f"{panel}-query.data"],
    }


def callback(client, panel, subject, query=""):
    body = callback_body(panel, subject, query)
    return client.post(url("dash", "_dash-update-component"), body, "application/json")


def components(tree, kind):
    """The props of each Dash component of a type, in order."""
    if isinstance(tree, list):
        return [found for child in tree for found in components(child, kind)]
    if not isinstance(tree, dict) or "props" not in tree:
        return []
    below = components(tree["props"].get("children"), kind)
    return [tree["props"], *below] if tree["type"] == kind else below


def layout(response):
    embedded = re.search(r'id="panel-layout"[^>]*>(.*?)</script>', response.text)
    return json.loads(embedded[1]) if embedded else []


def figures(response):
    return {
        graph["id"]["chart"]: graph["figure"] for graph in components(layout(response), "Graph")
    }


def sign_in(page, server, client, user):
    client.force_login(user)
    cookies = [{"name": name, "value": each.value} for name, each in client.cookies.items()]
    page.context.add_cookies([cookie | {"url": server.url} for cookie in cookies])
