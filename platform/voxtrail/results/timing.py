from voxtrail.interviews.models import Session


def timing_measures(session: Session) -> dict[str, float | None]:
    return {}
