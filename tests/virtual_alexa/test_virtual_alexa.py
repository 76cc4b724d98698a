"""Another implementation of Alexa's side finishes an interview from the generated model.

It shows that the wiring is right, and nothing about speech recognition.
"""

import json
import subprocess
from pathlib import Path

import pytest
import requests

from tests.support import factories, needs
from tests.support.alexa import AUTHORITY
from tests.support.conversation import Conversation
from tests.support.loopback import serving
from voxtrail.interviews.services.linking import issue_link_code
from voxtrail.studies.gate import OPERATOR
from voxtrail_analytics.battery.interview import Answered
from voxtrail_skills.alexa.local import SKILL_ID
from voxtrail_skills.alexa.package import write_package

HERE = Path(__file__).parent


@pytest.mark.urls("tests.support.alexa")
def test_virtual_alexa_completes_an_interview(live_server, tmp_path):
    node = needs.program("node")
    if not (HERE / "node_modules").exists():
        needs.lacking("needs `npm ci` in tests/virtual_alexa")
    participant = factories.participant(factories.study(simulated=True))
    _, model, _ = write_package(tmp_path, endpoint="https://study.example.org")

    rehearsal = Conversation(form=participant.visits.first().form)
    rehearsal.go_to(10).say("repeat the question")
    rehearsal.go_to(instead={12: "next question"})
    # virtual-alexa ignores a slot's own samples, so free text needs the intent's carrier words.
    built_in = {"yes", "no", "repeat the question", "next question"}
    interview = [
        event.text if event.text in built_in else f"my answer is {event.text}"
        for event, _ in rehearsal.log[1:]
    ]
    code = issue_link_code(by=OPERATOR, participant=participant).code
    utterances = [f"my code is {code}", "yes", "no", *interview, "no"]

    def sign_and_pass_on(request, body):
        url = f"{live_server.url}/alexa/"
        reply = requests.post(url, body, headers=AUTHORITY.sign(body), timeout=30)
        return reply.status_code, reply.content

    with serving(sign_and_pass_on) as proxy:
        run = subprocess.run(
            [node, HERE / "interview.js", proxy, SKILL_ID, model],
            input=json.dumps(utterances),
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert run.returncode == 0, run.stderr
    *replies, last = json.loads(run.stdout)
    assert last["shouldEndSession"]
    assert not any(reply["shouldEndSession"] for reply in replies)

    session = participant.sessions.counted().get()
    assert (session.status, session.answers.count()) == ("complete", 18)
    assert session.answers.get(ending="skipped").item == 12
    stored = session.turns.filter(item__isnull=False).values_list("item", "part")
    assert list(stored) == [(said.item, said.part) for _, said in rehearsal.effects(Answered)]
