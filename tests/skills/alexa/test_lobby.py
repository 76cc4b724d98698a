from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.support import factories
from tests.support.alexa import link, new_echo, start, talk
from voxtrail.interviews.models import Answer, Session
from voxtrail.interviews.services.linking import issue_link_code, unlink_devices
from voxtrail.studies.gate import OPERATOR

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def code_for(participant):
    return issue_link_code(by=OPERATOR, participant=participant).code


@pytest.fixture
def bob(study):
    return factories.participant(study, identity={"given_name": "Bob"})


def test_a_code_may_be_said_in_words_and_in_pieces(ada):
    echo = new_echo()
    assert "code" in echo.open().text
    first, second = (" ".join(DIGITS[int(d)] for d in half) for half in code_for(ada).split())
    assert echo.say(f"it's {first}").text == "And the rest?"
    assert echo.say(second).text.endswith("Am I speaking with Ada?")
    assert "practice" in echo.say("yes").text
    assert "happy to go ahead" in echo.say("no").text


def test_a_housemate_may_give_their_name_in_a_sentence(ada, bob):
    echo = start(ada)
    link(echo, bob)
    echo.open()
    assert 'rate="78%"' in echo.say("slow down please").ssml
    assert "happy to go ahead" in echo.say("oh, my name is Bob").text
    assert bob.sessions.count() == 1


@pytest.mark.parametrize("words", ["okay what did you say", "okay I'll stay", "yes just for today"])
def test_a_muddled_reply_withdraws_nobody(ada, words):
    echo = start(ada)
    echo.open()
    assert "leave the study" in [echo.say(w) for w in ("I want out of the study", "yes")][-1].text
    echo.say(words)
    ada.refresh_from_db()
    assert ada.takes_part


def test_guessing_is_cut_short(ada):
    echo, code = new_echo(), code_for(ada)
    echo.open()
    for _ in range(5):
        assert "didn't work" in echo.say("0000 0000").text
    assert "too many tries" in echo.say(code).text
    with time_machine.travel(timezone.now() + timedelta(minutes=61)):
        echo.open()
        assert "Ada" in echo.say(code).text


def test_a_new_user_id_is_linked_again_and_finds_its_session(ada):
    old = start(ada)
    talk(old, ada, until=4)
    new = new_echo()
    link(new, ada)
    assert "Count backwards" in new.say("yes").text
    assert "isn't linked" in old.open().text


@pytest.mark.parametrize(
    "replies", [["Bob"], ["it's Bob speaking"], ["Robert", "no", "yes"], ["not Ada", "no", "yes"]]
)
def test_housemates_share_an_echo(ada, bob, replies):
    echo = new_echo()
    link(echo, ada)
    link(echo, bob)
    assert echo.open().text == "Hello. Who am I speaking with: Ada, or Bob?"
    for words in replies:
        assert not Session.objects.exists()
        echo.say(words)
    assert Session.objects.get().participant == bob


def test_echos_on_one_account_know_only_their_own_participant(ada, bob):
    hers, his = (new_echo(user_id="the study's", device_id=name) for name in ("hers", "his"))
    link(hers, ada)
    link(his, bob)
    assert hers.open().text == "Hello. Am I speaking with Ada?"
    assert his.open().text == "Hello. Am I speaking with Bob?"


@pytest.mark.parametrize("words", ["no", "Ada's daughter", "no, Ada is out", "I don't know"])
def test_someone_else_is_not_interviewed(ada, words):
    echo = new_echo()
    link(echo, ada)
    echo.open()
    assert echo.say(words).listening
    assert not Session.objects.exists()


def test_outside_a_window_it_says_when_the_next_opens(study):
    with time_machine.travel(timezone.now() + timedelta(days=60)):
        later = factories.participant(study, enrolled_on=timezone.now().date() - timedelta(days=1))
    echo, opens = new_echo(), later.visits.first().opens_on
    link(echo, later)
    echo.open()
    assert f"opens on {opens:%B} {opens.day}." in echo.say("yes").text
    assert "just a practice" in echo.say("yes").text


def test_practice_is_open_during_a_window_and_never_counted(ada):
    echo = start(ada)
    assert "just a practice" in echo.say("can I practice first").text
    echo.say("slower")
    farewell = talk(echo, ada).text
    assert "end of the practice" in farewell
    assert farewell.endswith("for your visit, say: Alexa, open vox trail.")
    assert not ada.sessions.counted().exists()
    assert not Answer.objects.exists()
    echo.open()
    heard = echo.say("yes")
    assert "happy to go ahead" in heard.text
    assert 'rate="78%"' in heard.ssml


def test_a_one_shot_request_still_asks_who_is_speaking(ada):
    echo = start(ada)
    echo.session = None
    assert "Ada?" in echo.intend("PracticeIntent").text
    assert "just a practice" in echo.intend("AMAZON.YesIntent").text


def test_withdrawal_outside_an_interview_needs_a_name_and_a_yes(ada):
    echo = new_echo()
    link(echo, ada)
    echo.open()
    assert "Ada?" in echo.say("I want to leave the study").text
    assert "altogether" in echo.say("yes").text
    assert not ada.alerts.exists()
    assert "left the study" in echo.say("yes").text
    ada.refresh_from_db()
    assert (ada.exit_reason, ada.alerts.get().kind) == ("withdrew", "withdrawal")
    assert "Ada" not in echo.open().text


def test_distress_before_anyone_is_named_alerts_for_the_household(ada, bob):
    echo = new_echo()
    link(echo, ada)
    link(echo, bob)
    echo.open()
    heard = echo.say("I've fallen")
    assert "can't call for help. Please call 911" in heard.text
    assert not heard.listening
    assert ["before the speaker" in each.alerts.get().message for each in (ada, bob)] == [True] * 2


def test_distress_on_an_unlinked_echo_still_gets_a_number(study):
    echo = new_echo()
    echo.open()
    assert "911" in echo.say("I can't breathe").text


def test_unlinking_takes_effect_in_mid_interview(ada):
    echo = start(ada)
    unlink_devices(by=OPERATOR, participant=ada)
    assert "no longer linked" in echo.say("yes").text
    assert ada.sessions.get().turns.count() == 1


@pytest.mark.parametrize(("status", "links"), [("NOT_PERSISTED", 0), ("PERSISTED", 1)])
def test_disabling_the_skill_unlinks_and_is_no_withdrawal(ada, status, links):
    echo = start(ada)
    echo.send(
        "AlexaSkillEvent.SkillDisabled",
        timestamp=timezone.now().isoformat(),
        body={"userInformationPersistenceStatus": status},
    )
    ada.refresh_from_db()
    assert (ada.devices.count(), ada.takes_part) == (links, True)
