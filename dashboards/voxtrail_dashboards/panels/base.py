"""A panel is the Dash part of a page. Its layout and its callback pass through the same gate."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from dash import Input, Output, State, dcc, html
from django.http import HttpRequest, QueryDict

from voxtrail.studies import audit, gate
from voxtrail.studies.models import Participant, Study
from voxtrail.studies.roles import Permission
from voxtrail_dashboards.app import app, current_request

S = TypeVar("S")
Children = list[Any]


def open_study(request: HttpRequest, code: object) -> Study:
    return gate.fetch(request.user, Permission.VIEW_RESULTS, Study.objects.all(), code=code)


def open_participant(request: HttpRequest, pk: object) -> Participant:
    rows = Participant.objects.select_related("study", "cohort", "identity")
    participant = gate.fetch(request.user, Permission.VIEW_RESULTS, rows, pk=pk)
    audit.record(request.user, "results.viewed", participant)
    return participant


@dataclass(frozen=True)
class Panel(Generic[S]):
    """Drawn again whenever the page's controls change. The only way that a callback is made."""

    name: str
    open: Callable[[HttpRequest, object], S]  # takes the subject's key through the gate
    draw: Callable[[HttpRequest, S, QueryDict], Children]

    def __post_init__(self) -> None:
        app.callback(
            Output(self.name, "children"),
            Input(f"{self.name}-query", "data"),
            State(f"{self.name}-subject", "data"),
            prevent_initial_call=True,
        )(self._redraw)

    def layout(self, key: object, children: Children) -> Children:
        return [
            dcc.Store(f"{self.name}-subject", data=key),
            dcc.Store(f"{self.name}-query"),
            html.Div(children, id=self.name, className="stack live"),
        ]

    def _redraw(self, query: object, key: object) -> Children:
        request = current_request()
        return self.draw(request, self.open(request, key), QueryDict(str(query)))
