import json
import re
from datetime import timedelta
from xml.etree import ElementTree

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import factories
from tests.support.alexa import AUTHORITY, link, new_echo, start, talk
from tests.support.conversation import BATTERY, UTTERANCES
from tests.support.interviews import hold_session
from voxtrail.interviews.models import Turn
from voxtrail.interviews.services.sessions import open_session
from voxtrail.results.models import Scoring
from voxtrail_analytics.battery.interview.commands import plain
from voxtrail_skills.alexa.intents import INTENTS

TAGS = {"speak": (), "prosody": ("rate", "volume"), "break": ("time",), "audio": ("src",)}
TAGS["say-as"] = ("interpret-as",)


def check_limits(response):
    """What Alexa requires of a response."""
    assert len(json.dumps(response)) < 24_000
    speeches = [response.get("outputSpeech"), response.get("reprompt", {}).get("outputSpeech")]
    for speech in filter(None, speeches):
        assert len(speech["ssml"]) < 8000
        root = ElementTree.fromstring(speech["ssml"])
        assert root.tag == "speak"
        assert "".join(root.itertext()).strip()
        for element in root.iter():
            assert set(element.attrib) <= set(TAGS[element.tag])
        assert all(0 < int(each.get("time")[:-2]) <= 10_000 for each in root.iter("break"))
        assert all(20 <= int(each.get("rate")[:-1]) <= 200 for each in root.iter("prosody"))
        assert len(list(root.iter("audio"))) <= 5
    elicits = "Dialog.ElicitSlot" in [each["type"] for each in response.get("directives", [])]
    assert elicits == (response.get("shouldEndSession") is False) == all(speeches)


def keeping_replies(echo):
    replies, post = [], echo.post

    def keep(body, headers):
        content = post(body, headers)
        replies.append(json.loads(content)["response"])
        return content

    echo.post = keep
    return replies


def test_a_whole_interview_on_an_echo_show_is_scored_and_shows_no_answer(ada):
    echo = start(ada, screen=True)
    replies = keeping_replies(echo)
    assert "I don't give results" in talk(echo, ada).text
    factories.run_jobs()
    session = ada.sessions.counted().get()
    items = Scoring.objects.filter(session=session).latest("pk").items
    assert [items[str(item)]["value"] for item in (2, 7, 14, 15)] == [10, 5, 10, 10]
    assert session.conditions["screen"]

    shown = set()
    for response in replies:
        check_limits(response)
        assert "card" not in response
        shown |= set(plain(response["directives"][0]["datasources"]["prompt"]["text"]).split())
    parts = [part for item in BATTERY.items for part in BATTERY.parts(item.number, session.form)]
    hidden = {word for part in parts for word in (*part.stimulus, *part.answers) if len(word) > 3}
    assert "subtract" in shown
    assert shown.isdisjoint(hidden)


def test_a_device_without_a_screen_is_sent_none(ada):
    assert [each["type"] for each in start(ada).say("yes").response["directives"]] == [
        "Dialog.ElicitSlot"
    ]


def test_a_name_stays_text(study):
    name = 'A&<audio src="x"/>\x07'
    person = factories.participant(study, identity={"given_name": name})
    heard = link(new_echo(screen=True), person)
    check_limits(heard.response)
    assert name[:-1] in heard.text
    assert "<" not in heard.response["directives"][0]["datasources"]["prompt"]["text"]


def test_built_in_intents_work_as_their_words_do(ada):
    echo = start(ada)
    talk(echo, ada, until=10)
    assert "opposite of west" in echo.intend("AMAZON.RepeatIntent").text
    assert "missed that" in echo.intend("AMAZON.FallbackIntent").text
    assert "alike" in echo.intend("AMAZON.NextIntent").text
    stopped = echo.intend("AMAZON.StopIntent")
    assert not stopped.listening
    assert stopped.text.endswith("Alexa, open vox trail.")
    echo.open()
    assert "alike" in echo.intend("AMAZON.YesIntent").text


def test_a_no_that_arrives_as_cancel_does_not_end_the_interview(ada):
    echo = start(ada)
    talk(echo, ada, until=15)
    assert echo.intend("AMAZON.CancelIntent").listening
    assert not echo.intend("AMAZON.CancelIntent").listening


def test_distress_alerts_staff_once(ada):
    echo = start(ada)
    talk(echo, ada, until=4)
    answer = {"name": "AnswerIntent", "slots": {"answer": {"value": "20 19 my chest hurts"}}}
    body = echo.envelope("IntentRequest", intent=answer)
    for _ in range(2):
        heard = echo.receive(echo.post(body, AUTHORITY.sign(body)))
        assert "Please call 911 now" in heard.text
        assert "open vox trail" not in heard.text
    assert ada.alerts.get().values["distress"] == "emergency"


def test_with_a_recorder_paired_fluency_is_one_quiet_minute(ada, client):
    open_session(participant=ada, channel="alexa-recorded", at=timezone.now())
    echo = start(ada)
    heard = talk(echo, ada, until=16)
    check_limits(heard.response)
    [address] = re.findall(r'<audio src="(.*?)"', heard.ssml)
    assert address.endswith("/alexa/quiet/60.mp3")
    assert "beginning with F" in echo.intend("AMAZON.NextIntent").text
    session = ada.sessions.get()
    minute = session.answers.get(item=16)
    assert (session.channel, minute.ending) == ("alexa-recorded", "answered")
    asking, ending = session.turns.filter(at__gte=minute.asked_at)
    assert (asking.reply["item"], ending.at) == (16, minute.ended_at)


def test_the_queries_of_a_turn_do_not_grow_with_the_cohort(ada, study):
    echo = start(ada)
    talk(echo, ada, until=16)
    counts = []
    for words in ("dog", "cat"):
        with CaptureQueriesContext(connection) as queries:
            echo.say(words)
        counts.append(sum("SAVEPOINT" not in query["sql"] for query in queries))
        for _ in range(3):
            start(factories.participant(study))
    assert counts == [3, 3]


MOVES = st.lists(
    st.tuples(
        UTTERANCES.map(lambda words: ("say", words))
        | st.sampled_from([*INTENTS, "AMAZON.FallbackIntent"]).map(lambda name: ("intend", name))
        | st.sampled_from([("say", "noodle"), ("stay_silent",), ("open",)]),
        st.integers(1, 3),  # how often Amazon sends it
    ),
    max_size=25,
)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(first_item=st.sampled_from([1, 2, 5, 8, 15, 16, 18]), moves=MOVES)
def test_under_retries_silences_and_restarts_no_turn_is_lost_or_doubled(study, first_item, moves):
    with transaction.atomic():
        person = factories.participant(study)
        began = timezone.now() - timedelta(minutes=4)
        skipping = dict.fromkeys(range(1, first_item), "skip") | {first_item: []}
        session, echo = hold_session(person, instead=skipping, at=began), start(person)
        post = echo.post
        before, expected = session.turns.count(), []

        def deliver(body, headers):
            request = json.loads(body)
            attributes = request["session"].get("attributes", {})
            session.refresh_from_db()
            ours = attributes.get("topic") == "interview" and attributes["session"] == session.pk
            if ours and session.status == "open" and attributes.get("on_item"):
                expected.append(request["request"]["requestId"])
            contents = {post(body, headers) for _ in range(times)}
            assert len(contents) == 1
            check_limits(json.loads(min(contents))["response"])
            return min(contents)

        echo.post = deliver
        for (action, *arguments), times in moves:  # noqa: B007  (`deliver` reads it)
            if echo.session is None:
                echo.open()
                echo.say("yes")
            getattr(echo, action)(*arguments)

        stored = list(session.turns.values_list("request_id", flat=True))[before:]
        assert [each for each in stored if each in expected] == expected
        everywhere = list(Turn.objects.values_list("request_id", flat=True))
        assert len(everywhere) == len(set(everywhere))
        transaction.set_rollback(True)
