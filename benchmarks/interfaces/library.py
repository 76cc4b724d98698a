"""The library calls that the docs show, on a small input and on ten times a usual one."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, partial
from math import comb
from typing import Any

import numpy as np

from benchmarks import cohorts, frames
from benchmarks.interfaces.site import Site
from benchmarks.interfaces.table import FLAT, LINEAR, Row
from tests.support.commands import corpus
from tests.support.voices import recorded_study, speech
from voxtrail_analytics.battery.definition import default_battery
from voxtrail_analytics.battery.interview import Event, State, step
from voxtrail_analytics.battery.scoring import Answer, Context, Turn, score_answer, score_session
from voxtrail_analytics.longitudinal import reliable, training
from voxtrail_analytics.longitudinal.model import TrainedModel
from voxtrail_analytics.longitudinal.report import render_report
from voxtrail_analytics.methods import comparison
from voxtrail_analytics.methods.reading import read_corpus
from voxtrail_analytics.methods.report import as_text
from voxtrail_analytics.methods.runs import Design, Run
from voxtrail_analytics.saliency import ovbm, saliency_maps
from voxtrail_analytics.simulation import Scenario, simulate_cohort, voicing
from voxtrail_analytics.speech import audio, voice
from voxtrail_analytics.speech.analysis import Clip
from voxtrail_analytics.speech.settings import SpeechSettings

NOW = datetime(2027, 3, 4, 10, tzinfo=UTC)
STAYING = Scenario(dropout=0, skipping=0)
SENTENCE = "I wrap the gift in paper, write the address, and take it to the post office."
# Growth does not depend on the model's size, and `speech` times the usual ones.
SMALL_MODELS = {"whisper": "tiny", "text_model": "google/bert_uncased_L-2_H-128_A-2"}


def rows(site: Site) -> Iterator[Row]:
    for part in (_battery, _one_history, _cohort, _methods, _speech):
        yield from part(site)


def _battery(site: Site) -> Iterator[Row]:
    times, battery = 10 if site.large else 1, default_battery()
    context, (person,) = Context("A", NOW, "UTC"), simulate_cohort(1, scenario=STAYING)
    row = partial(Row.of, need=LINEAR, size=times, unit="x as wordy")
    given = [Answer(a.item, a.turns * times) for a in cohorts.answers(person, 1, "A", NOW)]
    animals = Answer(16, (Turn("cat, guinea pig, um, zebra, cats, unicorn " * 5),) * times)
    yield row("score_answer", make=lambda: partial(score_answer, battery, animals, context))
    yield row("score_session", make=lambda: partial(score_session, battery, given, context))

    def turn() -> Any:
        state, event = step(battery, State(form="A"), Event.opened(NOW)).state, None
        for words in ["repeat"] * 60 * times:
            event = Event.said(words, NOW)
            state = step(battery, state, event).state
        return partial(step, battery, state, event)

    yield Row.of("interview.step", FLAT, 60 * times, "turns", turn)


def _one_history(site: Site) -> Iterator[Row]:
    visits, reference = 70 if site.large else 7, reliable.borrowed_reference()
    history = cohorts.history(simulate_cohort(1, visits, scenario=STAYING)[0])
    frame, _ = frames.cohort(1, visits)
    row = partial(Row.of, need=LINEAR, size=visits, unit="sessions")
    pairs = partial(Row.of, need=LINEAR, size=comb(visits, 2), unit="pairs")
    ends = history[0], history[-1]
    yield row("assess", make=lambda: partial(reliable.assess, history, reference))
    yield row(
        "reliable_change",
        need=FLAT,
        make=lambda: partial(reliable.reliable_change, *ends, reference),
    )
    yield pairs("all_pairs", make=lambda: partial(reliable.all_pairs, history, reference))
    yield row("saliency_maps", make=lambda: partial(saliency_maps, history, reference))
    yield row("model.estimate", make=lambda: partial(_model(100).estimate, frame))
    yield pairs("model.change", make=lambda: partial(_model(100).change, frame))
    yield pairs("model.tested_change", make=lambda: partial(_model(100).tested_change, frame))


def _cohort(site: Site) -> Iterator[Row]:
    people = site.people
    row = partial(Row.of, need=LINEAR, size=people, unit="people")
    frame, schema = frames.cohort(people)
    simulated = cache(partial(simulate_cohort, people, scenario=STAYING))

    def load_portable() -> Any:
        data = _model(people).portable()
        return partial(TrainedModel.from_portable, data, simulated=True, battery="")

    def freeze() -> Any:
        histories = [cohorts.history(person) for person in simulated()]
        return partial(reliable.freeze_reference, histories, group="Everyone")

    def train_voice() -> Any:
        labels, heard = recorded_study(people, 1)
        return partial(ovbm.train_voice_model, labels, heard.__getitem__, simulated=True)

    def train() -> None:
        _trained[people] = training.train(frame, schema, simulated=True)

    said = {"visit": 2, "item": 16, "part": 1, "form": "A", "when": NOW}
    yield row("simulate_cohort", make=lambda: lambda: [p.visits for p in simulate_cohort(people)])
    yield row("person.speak", need=FLAT, make=lambda: partial(simulated()[-1].speak, **said))
    yield row("person.points", need=FLAT, make=lambda: partial(simulated()[-1].points, 2, "A"))
    yield row("freeze_reference", make=freeze)
    yield row("train", make=lambda: train)
    yield row("evaluate", make=lambda: partial(training.evaluate, frame, schema))
    yield row("model.to_bytes", make=lambda: _model(people).to_bytes)
    yield row(
        "TrainedModel.from_bytes",
        make=lambda: partial(TrainedModel.from_bytes, _model(people).to_bytes()),
    )
    yield row("model.portable", need=FLAT, make=lambda: _model(people).portable)
    yield row("TrainedModel.from_portable", need=FLAT, make=load_portable)
    yield row(
        "evaluate_external",
        make=lambda: partial(training.evaluate_external, load_portable()(), frame),
    )
    yield row(
        "render_report", need=FLAT, make=lambda: partial(render_report, _model(people).evaluation)
    )
    yield row("train_voice_model", make=train_voice)


def _methods(site: Site) -> Iterator[Row]:
    files = site.people // 5
    row, folder = partial(Row.of, need=LINEAR, size=files, unit="files"), corpus(site.folder, files)

    def evaluate() -> Any:
        runs, read = [Run("word-count", {}, Design(folds=5))], read_corpus(folder)
        return lambda: as_text(comparison.evaluate(read, runs))

    yield row("read_corpus", make=lambda: partial(read_corpus, folder))
    yield row("methods.evaluate, as_text", make=evaluate)


def _speech(site: Site) -> Iterator[Row]:
    """A usual answer is about 15 seconds of speech."""
    times = 30 if site.large else 1
    row = partial(Row.of, need=LINEAR, size=times, unit="sentences")
    (person,) = simulate_cohort(1, scenario=STAYING)

    def sound() -> Any:
        return np.tile(sentence(), times)

    analyses: list[Any] = []

    def analyze() -> Any:
        analyses[:] = _analyzer().analyze([Clip(sound())])
        return analyses

    def listen() -> Any:
        return partial(ovbm.listen, (analyses or analyze())[0], sound())

    def read() -> Any:
        return partial(_voice_model().read, "new", speech(0, steps=14 * times))

    yield row("audio.probe", make=lambda: partial(audio.probe, audio.to_wav(sound())))
    yield row("audio.decode", make=lambda: partial(audio.decode, audio.to_wav(sound())))
    lines = [SENTENCE] * (10 if site.large else 1)  # a prompt is usually one
    spoken = partial(row, size=len(lines))
    yield spoken("voice.synthesize", make=lambda: partial(voice.synthesize, " ".join(lines)))
    yield spoken("voicing.record", make=lambda: partial(voicing.record, person, 1, {18: lines}))
    yield row("Analyzer.analyze", make=lambda: analyze)
    yield row("ovbm.listen", make=listen)
    yield row("VoiceModel.read", make=read)


@cache
def sentence() -> Any:
    return np.concatenate([voice.synthesize(SENTENCE), np.zeros(audio.RATE // 2, np.float32)])


@cache
def _analyzer() -> Any:
    from voxtrail_analytics.speech.analyzer import Analyzer

    return Analyzer(SpeechSettings(**SMALL_MODELS))


@cache
def _voice_model() -> ovbm.VoiceModel:
    labels, heard = recorded_study()
    return ovbm.train_voice_model(labels, heard.__getitem__, simulated=True)


_trained: dict[int, TrainedModel] = {}


def _model(people: int) -> TrainedModel:
    if people not in _trained:
        _trained[people] = training.train(*frames.cohort(people), simulated=True)
    return _trained[people]
