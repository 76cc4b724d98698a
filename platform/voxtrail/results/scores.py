"""Scoring stored sessions."""

from dataclasses import asdict, replace
from typing import Any

from voxtrail.interviews.models import Session
from voxtrail.jobs.services import enqueue
from voxtrail.results.answers import Said, said_in
from voxtrail.results.digests import digest
from voxtrail.results.models import Scoring
from voxtrail.results.timing import timing_measures
from voxtrail.studies.models import BatteryVersion
from voxtrail_analytics.battery.scoring import (
    SCORER_VERSION,
    Answer,
    Context,
    Ending,
    Score,
    Status,
    score_session,
)


def score(session: Session, earlier: list[Session], stored: Scoring | None) -> Scoring:
    """The session's scoring: the stored one, unless something that it rests on has changed."""
    said, timing = said_in(session), timing_measures(session)
    context = Context(
        form=session.form or None,
        answered_at=session.started_at,
        timezone=session.timezone or None,
        device_timezone=session.device_timezone or None,
        earlier_forms=tuple(other.form for other in earlier if other.form),
        locale=session.conditions.get("locale"),
        has_screen=bool(session.conditions.get("screen")),
    )
    inputs = digest(SCORER_VERSION, said, context, timing)
    if stored and stored.digest == inputs:
        stored.session = session
        return stored

    scored = score_session(
        BatteryVersion.load(session.battery_id),
        [_usable(each) for each in said.values()],
        context,
        {item: each.override for item, each in said.items() if each.override is not None},
    )
    session.scorings.filter(current=True).update(current=False)
    enqueue("results.features", session.pk)
    return Scoring.objects.create(
        session=session,
        digest=inputs,
        scorer_version=SCORER_VERSION,
        recogniser=", ".join(sorted({each.recogniser for each in said.values()} - {""})),
        items={str(item): _entry(said[item], scored.scores[item]) for item in said},
        measures=scored.measures | timing,
    )


def _usable(said: Said) -> Answer:
    return Answer(said.answer.item, ending=Ending.INTERRUPTED) if said.unusable else said.answer


def _entry(said: Said, score: Score) -> dict[str, Any]:
    if said.unusable:
        score = replace(score, status=Status.INVALID, review=said.unusable)
    return asdict(score) | {"text": said.text, "corrected": said.corrected}
