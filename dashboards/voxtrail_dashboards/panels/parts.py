"""Pieces that several panels use."""

from typing import Any

from dash import dcc, html

from voxtrail_dashboards.figures.theme import Figure
from voxtrail_dashboards.wording import Badge

_CONFIG = {"displayModeBar": False, "doubleClick": False, "showTips": False}


def chart(name: str, figure: Figure, description: str) -> html.Div:
    """A click on a point follows the address in its `customdata`."""
    size = {"height": figure["layout"].pop("height")}
    graph = dcc.Graph({"chart": name}, figure=figure, config=_CONFIG, responsive=True, style=size)
    return html.Div(graph, role="img", className="chart", style=size, **{"aria-label": description})


def card(title: str, *children: Any, lead: str = "") -> html.Section:
    head = [html.H2(title), *([html.P(lead, className="muted small")] if lead else [])]
    return html.Section([*head, *children], className="card pane")


def columns(*children: Any, kind: str = "") -> html.Div:
    return html.Div(children, className=f"columns {kind}")


def badge(shown: Badge) -> html.Span:
    return html.Span(shown.label, className=f"mark {shown.tone}")


def empty(title: str, text: str) -> html.Div:
    return html.Div([html.Strong(title), html.P(text)], className="empty")


def table(label: str, heads: list[str], rows: list[Any], kind: str = "") -> html.Div:
    """Scrolls sideways on a narrow screen. A head that starts with # is over numbers."""
    cells = [
        html.Th(head.removeprefix("#"), scope="col", className="number" * head.startswith("#"))
        for head in heads
    ]
    return html.Div(
        html.Table([html.Thead(html.Tr(cells)), html.Tbody(rows)], className=f"table {kind}"),
        className="table-scroll",
        role="region",
        tabIndex=0,
        **{"aria-label": label},
    )


def number(text: Any) -> html.Td:
    return html.Td(text, className="number")
