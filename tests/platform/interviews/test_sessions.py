from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from tests.support import factories
from tests.support.interviews import hold_session
from voxtrail.interviews.models import Turn
from voxtrail.interviews.services.curation import void_session
from voxtrail.interviews.services.sessions import NotOpen, Why, close_abandoned, open_session
from voxtrail.interviews.services.turns import take_turn
from voxtrail.jobs.models import Job
from voxtrail.studies.gate import OPERATOR
from voxtrail.studies.models import Participant
from voxtrail_analytics.battery.interview import Event, Stage, State, Then
from voxtrail_analytics.errors import InputError


def refusal(participant, channel="alexa", at=None, **options):
    with pytest.raises(NotOpen) as caught:
        open_session(participant=participant, channel=channel, at=at or timezone.now(), **options)
    return caught.value.why


def say(session, words, request_id=None):
    event = Event.said(words, timezone.now())
    return take_turn(session_id=session.pk, request_id=request_id or str(event.at), event=event)


def left_at(participant, item):
    return hold_session(participant, instead={item: []}, at=timezone.now() - timedelta(minutes=9))


def test_a_finished_session_has_its_answers_and_owes_its_results(participant):
    Job.objects.all().delete()
    session = hold_session(participant, checks={Stage.UNWELL: "yes", Stage.AIDS: "yes"})
    assert (session.status, session.visit.number, session.answers.count()) == ("complete", 1, 18)
    assert session.conditions["unwell"]
    assert list(Job.objects.values_list("kind", "subject")) == [("results.update", participant.pk)]
    participant.refresh_from_db()
    assert participant.hearing == "aided"
    assert refusal(participant) is Why.NO_VISIT


def test_one_transaction_stores_what_turn_by_turn_does(study):
    first, second = (factories.participant(study) for _ in range(2))
    second.visits.update(form=first.visits.first().form)
    whole = hold_session(first, instead={5: "pardon", 12: "skip"})
    session = open_session(participant=second, channel="alexa", at=whole.started_at)
    for turn in whole.turns.all():
        event = Event.said(turn.text, turn.at) if turn.text else Event.opened(turn.at)
        take_turn(session_id=session.pk, request_id=turn.request_id, event=event)
    session.refresh_from_db()

    def stored(each):
        turns = each.turns.values_list("at", "text", "item", "part", "reply")
        answers = each.answers.values_list("item", "ending", "asked_at", "ended_at")
        return (
            list(turns),
            list(answers),
            State.model_validate(each.state),
            each.conditions,
            each.finished_at,
        )

    assert stored(session) == stored(whole)


def test_windows_follow_the_participants_own_date(study):
    person = factories.participant(
        study, enrolled_on=date(2025, 3, 15), timezone="Pacific/Honolulu"
    )
    assert refusal(person, at=datetime(2025, 3, 1, 9, tzinfo=UTC)) is Why.NO_VISIT
    assert refusal(person, at=datetime(2025, 3, 30, 11, tzinfo=UTC)) is Why.NO_VISIT
    last_evening = datetime(2025, 3, 30, 9, 50, tzinfo=UTC)
    session = open_session(participant=person, channel="alexa", at=last_evening)
    after_midnight = last_evening + timedelta(minutes=20)
    assert open_session(participant=person, channel="alexa", at=after_midnight) == session


def test_who_may_not_start(study):
    assert refusal(factories.participant(study, consent=None)) is Why.NOT_TAKING_PART
    text_only = factories.participant(study, consent={"transcripts": True})
    assert refusal(text_only, "browser") is Why.NO_AUDIO_CONSENT
    assert refusal(text_only, visit=text_only.visits.get(number=2)) is Why.NO_VISIT
    by_browser = factories.participant(factories.study(channels=["browser"]))
    assert refusal(by_browser) is Why.CHANNEL_NOT_USED
    assert not text_only.sessions.exists()


def test_a_session_keeps_the_channel_of_its_first_item(participant):
    open_session(participant=participant, channel="browser", at=timezone.now())
    assert left_at(participant, 4).channel == "alexa"
    assert refusal(participant, "browser") is Why.OTHER_CHANNEL


def test_an_abandoned_session_is_closed_with_what_was_said(participant):
    session = left_at(participant, 14)
    say(session, "noodle")
    close_abandoned(at=timezone.now() + timedelta(minutes=110))
    assert not participant.sessions.counted().exists()
    close_abandoned(at=timezone.now() + timedelta(minutes=130))
    session = participant.sessions.counted().get()
    assert session.status == "unfinished"
    assert session.finished_at == session.turns.get(item=14).at
    assert (session.answers.count(), session.answers.last().ending) == (14, "interrupted")


def test_a_session_left_before_the_word_list_costs_nothing(participant):
    first = left_at(participant, 1)
    again = open_session(participant=participant, channel="alexa", at=timezone.now() + timedelta(1))
    first.refresh_from_db()
    assert first.voided_at
    assert (again.visit, again.form) == (first.visit, first.form)


def test_a_list_that_was_heard_is_not_used_again(participant):
    void_session(by=OPERATOR, session=left_at(participant, 2), reason="The doorbell rang.")
    assert open_session(participant=participant, channel="alexa", at=timezone.now()).form == "R"


def test_a_retry_gets_the_same_reply_even_after_a_withdrawal(participant):
    session = left_at(participant, 10)
    replies = [say(session, words, words) for words in ("east", "withdraw", "yes")]
    count = session.turns.count()
    assert [say(session, words, words) for words in ("east", "withdraw", "yes")] == replies
    assert session.turns.count() == count
    assert participant.alerts.get().kind == "withdrawal"
    assert refusal(participant, practice=True) is Why.NOT_TAKING_PART


def test_nothing_is_collected_after_an_exit_but_distress_is_still_heard(participant):
    session = left_at(participant, 10)
    Participant.objects.update(exit_reason="withdrew")
    count = session.turns.count()
    assert say(session, "east").then is Then.END
    assert say(session, "I can't breathe").then is Then.HALT
    assert (session.turns.count(), participant.alerts.get().kind) == (count, "distress")


def test_odd_and_overlong_text(participant):
    session = left_at(participant, 10)
    with pytest.raises(InputError, match="at most 5000"):
        say(session, "east " * 2000)
    say(session, "east\0")
    assert session.turns.get(item=10).text == "east "


@pytest.mark.django_db(transaction=True)
def test_copies_of_a_request_that_arrive_together_are_stored_once():
    session = left_at(factories.participant(factories.study()), 10)

    def deliver(_):
        try:
            return say(session, "east", "the same")
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(deliver, range(4)))
    assert {reply.item for reply in replies} == {11}
    assert Turn.objects.filter(text="east").count() == 1
