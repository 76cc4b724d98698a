"""From a study, through its CHAT export, to a published method's result."""

import json

import pylangacq
import pytest

from tests.support import factories
from tests.support.exchange import bring, run, wav
from tests.support.interviews import add_sound, hold_session
from tests.support.results import enrolled, label
from voxtrail.exchange.exports import services
from voxtrail.interviews.models import Recording
from voxtrail.studies.gate import OPERATOR
from voxtrail_analytics.methods.reading import read_corpus
from voxtrail_analytics.methods.sound import Sound
from voxtrail_analytics.speech.audio import RATE

pytestmark = pytest.mark.django_db

TERSE = {16: "next question", 17: "next question", 18: "boil it"}


def member(study, impaired, **consent):
    person = enrolled(study, consent=factories.EVERYTHING | consent)
    session = hold_session(person, instead=TERSE if impaired else None)
    label(session, 20 if impaired else 29)
    return person


def export(study, out, *extras):
    described = services.describe_export(by=OPERATOR, study=study, format="chat", extras=extras)
    services.write_export(by=OPERATOR, export=described, out=out)
    return out


def test_a_method_learns_from_those_who_agreed_to_it(tmp_path, monkeypatch):
    study = factories.study(simulated=True)
    people = [member(study, impaired=number % 2) for number in range(6)]
    member(study, True, training=False)
    member(study, True, sharing=False)
    hold_session(people[0], 2)  # which has no label

    monkeypatch.setenv("VOXTRAIL_HOME", str(tmp_path / "home"))
    done = run(
        "methods", "run", "word-count", export(study, tmp_path / "out"), "--folds=3", "--json"
    )
    found = json.loads(done.stdout)
    assert {(row["person"], row["class"]) for row in found["predictions"]} == {
        (person.export_id.casefold(), ("control", "impaired")[number % 2])
        for number, person in enumerate(people)
    }
    assert (found["rows"], found["accuracy"], found["simulated"]) == (6, 1, True)
    assert "consent to training: 1" in found["notes"][0]


def test_a_session_s_sound_comes_without_the_prompts_and_can_be_imported_again(study, tmp_path):
    person, _ = member(study, False), member(study, True, audio=False)
    answers = person.sessions.get().answers
    prompted = add_sound(answers.get(item=7), wav(2))
    Recording.objects.filter(pk=prompted.pk).update(exclude=[[0, 0.5]])
    add_sound(answers.get(item=18), wav(1))

    folder = export(study, tmp_path / "out", "audio", "dates")
    (heard,) = (sample for sample in read_corpus(folder).samples if sample.recording)
    marks = {each.gem: each.span for each in heard.sentences if each.span}
    assert marks == {"item 7": (0, 1.5), "item 18": (1.5, 2.5)}
    assert len(Sound.of(heard).joined()) == 2.5 * RATE

    transcript, other = heard.recording.with_suffix(".cha"), factories.study()
    assert pylangacq.CHAT.from_files([transcript], strict=True).n_files == 1
    factories.participant(other, code=person.export_id)
    assert bring(other, "chat", transcript)["add"] == 1
    again = Recording.objects.filter(answer__session__participant__study=other)
    assert sorted(again.values_list("answer__item", "seconds")) == [(7, 1.5), (18, 1)]
