"""Choosing two of a person's sessions."""

from django.http import QueryDict

from voxtrail.results.selectors import History, Sitting


def chosen_pair(history: History, query: QueryDict) -> tuple[Sitting, Sitting]:
    """In order of time. By default, the latest session and the first that compares with it."""
    later = history.find(query.get("later")) or history.sittings[-1]
    alike = next(sitting for sitting in history.sittings if sitting.conditions == later.conditions)
    earlier = history.find(query.get("earlier")) or (
        history.sittings[0] if alike is later else alike
    )
    first, second = sorted([earlier, later], key=history.sittings.index)
    return first, second
