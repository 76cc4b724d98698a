"""The rules that span items, and the measures that a session gives to the models."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from statistics import fmean

from voxtrail_analytics.battery.definition import Battery, Item, Kind
from voxtrail_analytics.battery.scoring.answers import score_answer
from voxtrail_analytics.battery.scoring.types import (
    Answer,
    Context,
    Flag,
    Score,
    SessionScore,
    Status,
)
from voxtrail_analytics.errors import InputError

USUAL_DELAY_MINUTES = (3, 10)
ENOUGH_PROBES = 0.8  # recognition probes are interchangeable, so this share can stand for all

_RECALL = (Kind.LEARNING, Kind.DELAYED_RECALL)
_FLUENCY = (Kind.ANIMALS, Kind.LETTER)

# A session's measure: the item measure that it is, summed over the items of these kinds.
_SUMMED = {
    "intrusions": ("intrusions", _RECALL),
    "intrusions_earlier_form": ("intrusions_earlier_form", _RECALL),
    "repetitions": ("repetitions", _RECALL),
    "date_days_off": ("days_off", (Kind.DATE,)),
    "sentence_proportion_correct": ("proportion_correct", (Kind.SENTENCE,)),
    "recognition_hits": ("hits", (Kind.RECOGNITION,)),
    "recognition_false_alarms": ("false_alarms", (Kind.RECOGNITION,)),
    "recognition_discrimination": ("discrimination", (Kind.RECOGNITION,)),
    "animal_lenient_count": ("lenient_count", (Kind.ANIMALS,)),
    "animal_cluster_size": ("cluster_size", (Kind.ANIMALS,)),
    "animal_switches": ("switches", (Kind.ANIMALS,)),
    "animal_word_frequency": ("word_frequency", (Kind.ANIMALS,)),
    "letter_word_frequency": ("word_frequency", (Kind.LETTER,)),
    "fluency_repetitions": ("repetitions", _FLUENCY),
    "fluency_intrusions": ("intrusions", _FLUENCY),
    "fluency_rule_breaks": ("rule_breaks", _FLUENCY),
    "procedure_words": ("words", (Kind.PROCEDURE,)),
}


def score_session(
    battery: Battery,
    answers: Iterable[Answer],
    context: Context,
    overrides: Mapping[int, float | None] | None = None,
) -> SessionScore:
    """`overrides` are a clinician's scores by item; None strikes an item out.

    Every measure is always present. It is None unless all that it rests on was given in full and
    in the standard way, so that a gap or a replay never looks like a change in the person.
    """
    overrides = overrides or {}
    given = {answer.item: answer for answer in answers}
    scores = {number: score_answer(battery, answer, context) for number, answer in given.items()}
    for number, value in overrides.items():
        scores[number] = _override(battery.item(number), scores.get(number), value)

    def of_kind(*kinds: Kind) -> list[int]:
        return [item.number for item in battery.items if item.kind in kinds]

    trials, delayed = of_kind(Kind.LEARNING), of_kind(Kind.DELAYED_RECALL)
    # An answer under review, or one that was not understood, still shows that the list was heard.
    missed = [
        n
        for n in trials
        if n in scores and scores[n].value is None and scores[n].status is not Status.UNPARSEABLE
    ]
    for number in of_kind(Kind.DELAYED_RECALL, Kind.RECOGNITION):
        if missed and number in scores and number not in overrides:
            if all(n in missed or n not in scores for n in trials):
                review = "The word list was never learned: its trials were missed."
                scores[number] = replace(
                    scores[number], value=None, status=Status.INVALID, review=review, suggested=None
                )
            else:
                scores[number] = _flag(scores[number], Flag.ONE_LEARNING_TRIAL)
    delay = _delay(
        [given[n] for n in trials if n in given], [given[n] for n in delayed if n in given]
    )
    if delay is not None and not USUAL_DELAY_MINUTES[0] <= delay <= USUAL_DELAY_MINUTES[1]:
        scores[delayed[0]] = _flag(scores[delayed[0]], Flag.DELAY_OUT_OF_RANGE)

    values = {item.number: _standard_value(item, scores.get(item.number)) for item in battery.items}
    measures = {f"item_{number:02}": value for number, value in values.items()}
    measures |= _memory([values[n] for n in trials], values[delayed[0]] if delayed else None)
    measures["recall_delay_minutes"] = delay
    for name, (measure, kinds) in _SUMMED.items():
        measures[name] = _total(
            [
                scores[n].measures.get(measure) if values[n] is not None else None
                for n in of_kind(*kinds)
            ]
        )
    frequencies = [measures["animal_word_frequency"], measures["letter_word_frequency"]]
    measures["word_frequency"] = None if None in frequencies else fmean(filter(None, frequencies))
    corrections = [
        s.measures.get("corrections") or 0 for s in scores.values() if s.value is not None
    ]
    measures["corrections"] = _total(corrections)
    measures["skipped_items"] = sum(score.status is Status.SKIPPED for score in scores.values())
    return SessionScore(dict(sorted(scores.items())), measures)


def _override(item: Item, score: Score | None, value: float | None) -> Score:
    if value is not None and not 0 <= value <= (item.maximum or 200):
        raise InputError(f"A score for item {item.number} must be from 0 to {item.maximum or 200}.")
    score = score or Score(None, item.maximum, Status.NO_INPUT)
    # A clinician scores the whole item.
    flags = (*(flag for flag in score.flags if flag is not Flag.INCOMPLETE), Flag.OVERRIDDEN)
    status = Status.INVALID if value is None else Status.SCORED
    return replace(
        score,
        value=value,
        maximum=item.maximum,
        status=status,
        flags=flags,
        review="",
        suggested=None,
    )


def _flag(score: Score, flag: Flag) -> Score:
    return replace(score, flags=(*score.flags, flag))


def _delay(trials: list[Answer], delayed: list[Answer]) -> float | None:
    learned = [turn.at for answer in trials for turn in answer.turns if turn.at]
    recalled = [turn.at for answer in delayed for turn in answer.turns if turn.at]
    return (min(recalled) - max(learned)).total_seconds() / 60 if learned and recalled else None


def _standard_value(item: Item, score: Score | None) -> float | None:
    if score is None or score.value is None or Flag.REPLAYED in score.flags:
        return None
    if Flag.INCOMPLETE not in score.flags:
        return score.value
    share = (score.maximum or 0) / (item.maximum or 1)
    return score.value / share if item.kind is Kind.RECOGNITION and share >= ENOUGH_PROBES else None


def _total(values: list[float | None] | list[float]) -> float | None:
    return None if not values or None in values else sum(filter(None, values))


def _memory(trials: list[float | None], delayed: float | None) -> dict[str, float | None]:
    first, last = (trials[0], trials[-1]) if trials else (None, None)
    return {
        "learning": _total(trials),
        "gain": None if first is None or last is None or len(trials) < 2 else last - first,
        "retention": delayed / last if delayed is not None and last else None,
        "raw_loss": None if delayed is None or last is None else last - delayed,
    }
