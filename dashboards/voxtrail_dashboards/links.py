"""Addresses that lead from a figure to the answers behind it."""

from collections.abc import Iterable

from django.urls import reverse


def answers(session_id: int, items: Iterable[int] = ()) -> str:
    """One item's own page, or the session's with these items first."""
    match sorted(items):
        case []:
            return reverse("dashboard:session", args=[session_id])
        case [item]:
            return reverse("dashboard:answer", args=[session_id, item])
        case several:
            return f"{answers(session_id)}?items={','.join(map(str, several))}"
