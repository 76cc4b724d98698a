"""The jobs that turn sessions into results. Each imports its own tools, so that the web process
loads none of them."""

from voxtrail.jobs.models import Queue
from voxtrail.jobs.registry import handles


@handles("results.update")
# The same work, asked for a whole cohort at once: it must not hold up an urgent mail.
@handles("results.refresh", Queue.BULK)
def update(participant_id: int) -> None:
    from voxtrail.results.pipeline import update_participant

    update_participant(participant_id)


@handles("results.analyse", Queue.SPEECH)
def analyse(recording_id: int) -> None:
    from voxtrail.results.speech import analyse_recording

    analyse_recording(recording_id)


@handles("results.features", Queue.SPEECH)
def features(session_id: int) -> None:
    from voxtrail.results.features import update_features

    update_features(session_id)


@handles("results.train", Queue.BULK)
def train(version_id: int) -> None:
    from voxtrail.results.training import train_version

    train_version(version_id)


@handles("results.evaluate", Queue.BULK)
def evaluate(version_id: int) -> None:
    from voxtrail.results.training import evaluate_locally

    evaluate_locally(version_id)


@handles("results.retire")
def retire(study_id: int) -> None:
    from voxtrail.results.services.versions import retire_model

    retire_model(study_id)
