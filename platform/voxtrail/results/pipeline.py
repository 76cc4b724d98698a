"""From a participant's sessions to their scores, results, alerts and cohort line.

It looks at the whole history each time, which takes milliseconds, and stores only what differs.
So any change, however old the session, reaches just what depends on it.
"""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from django.db import transaction

from voxtrail.interviews.models import Session
from voxtrail.jobs.services import enqueue, enqueue_many, troubled
from voxtrail.results import alerts
from voxtrail.results.answers import awaited, with_answers
from voxtrail.results.digests import digest
from voxtrail.results.estimates import estimate
from voxtrail.results.evidence import evidence_for, figures_of, norms_of
from voxtrail.results.history import history
from voxtrail.results.locks import lock
from voxtrail.results.models import ModelVersion, Reference, Result, Scoring, TrainingRow
from voxtrail.results.scores import score
from voxtrail.results.summary import summarise
from voxtrail.results.voice import hear
from voxtrail.studies.models import Participant
from voxtrail_analytics.longitudinal import reliable
from voxtrail_analytics.longitudinal.reliable.session import in_order
from voxtrail_analytics.saliency import saliency_maps

CODE_VERSION = version("voxtrail")


@transaction.atomic
def update_participant(participant_id: int) -> None:
    if not lock(Participant, participant_id):
        return
    participant = Participant.objects.select_related("identity", "consent").get(pk=participant_id)
    results = _store(participant, _results(participant, _scorings(participant)))
    alerts.reconcile(participant, results)
    summarise(participant)
    if _spoils_the_model(participant):
        enqueue("results.retire", participant.study_id)
    external = ModelVersion.objects.filter(study_id=participant.study_id, external=True)
    enqueue_many("results.evaluate", external.values_list("pk", flat=True))


def _spoils_the_model(participant: Participant) -> bool:
    if participant.allows("training"):
        rows = TrainingRow.objects.filter(version__active=True, participant=participant)
        return rows.reassigned().exists()
    return participant.model_versions.filter(active=True).exists()


def _scorings(participant: Participant) -> list[Scoring]:
    counted = Session.objects.counted().filter(participant=participant)
    sessions = list(with_answers(counted).defer("state").order_by("started_at", "pk"))
    current = Scoring.objects.filter(session__participant=participant, current=True)
    stored = {each.session_id: each for each in current}
    scorings = []
    for index, session in enumerate(sessions):
        # Wait for the transcripts, though not for a recording that has already failed once.
        waiting = set(awaited(session))
        if waiting and waiting - troubled("results.analyse", waiting):
            if session.pk in stored:
                stored[session.pk].session = session
                scorings.append(stored[session.pk])
        else:
            scorings.append(score(session, sessions[:index], stored.get(session.pk)))
    current.exclude(pk__in=[each.pk for each in scorings]).update(current=False)
    return scorings


def _results(participant: Participant, scorings: Sequence[Scoring]) -> Iterator[Result]:
    active = {"study_id": participant.study_id, "active": True}
    reference = Reference.objects.filter(**active).first()
    model = ModelVersion.objects.filter(**active).only("created_at", "norms").first()
    figures, sessions = figures_of(reference), in_order(history(scorings))
    estimates = estimate(model, participant, scorings)
    heard = hear(model, participant, scorings)
    evidence = {
        session.id: evidence_for(each, estimates.states.get(session.id), heard.get(each.session_id))
        for each, session in zip(scorings, sessions, strict=True)
    }
    assessments = reliable.assess(sessions, figures)
    maps = saliency_maps(sessions, figures, evidence, norms_of(reference, model))

    for index, (scoring, session) in enumerate(zip(scorings, sessions, strict=True)):
        state = estimates.states.get(session.id)
        changes = [
            {
                "earlier": earlier.id,
                "reliable": reliable.reliable_change(earlier, session, figures).model_dump(
                    mode="json"
                ),
                "model": (change := estimates.changes.get((earlier.id, session.id)))
                and change.model_dump(mode="json"),
            }
            for earlier in sessions[:index]
        ]
        yield Result(
            session_id=scoring.session_id,
            scoring=scoring,
            reference=reference,
            model=model if state else None,
            code_version=CODE_VERSION,
            composite=assessments[index].composite,
            probability=state.probability if state else None,
            assessment=assessments[index].model_dump(mode="json"),
            estimate=state.model_dump(mode="json") if state else None,
            changes=changes,
            saliency=maps[index].model_dump(mode="json"),
        )


def _store(participant: Participant, computed: Iterator[Result]) -> list[Result]:
    """Append the results that are new, and retire those that they replace."""
    current = Result.objects.filter(session__participant=participant, current=True)
    stored = dict(current.values_list("digest", "pk"))
    results = list(computed)
    for result in results:
        result.digest = digest(
            *(result.scoring_id, result.reference_id, result.model_id),
            *(result.assessment, result.estimate, result.changes, result.saliency),
        )
        result.pk = stored.pop(result.digest, None)
    current.filter(pk__in=stored.values()).update(current=False)
    Result.objects.bulk_create([result for result in results if result.pk is None])
    return results
