"""The jobs that turn sessions into results."""

from voxtrail.jobs.registry import handles


@handles("results.update")
def update(participant_id: int) -> None:
    from voxtrail.results.pipeline import update_participant

    update_participant(participant_id)
