"""Colours and layout shared by the figures and the report.

The colours are from Okabe and Ito's set for colour-blind readers, and never carry meaning alone.
"""

from collections.abc import Sequence
from html import escape
from math import ceil
from textwrap import wrap
from typing import Any

from voxtrail.results.selectors import Sitting

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, MUTED, FAINT, GRID = "#1b2733", "#566573", "#8793a0", "#e8ecf0"
BLUE, VERMILION, GREEN, ORANGE, PURPLE = "#0072b2", "#c8500a", "#00805e", "#e69f00", "#a4508b"
BAND, HEALTHY = "#dcecf6", "#dff0e8"
SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, INK)
FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif'
# Orange is worse and blue is better, on every heat map.
DIVERGING = [[0, "#e8813a"], [0.25, "#f8cfae"], [0.5, "#eff2f5"], [0.75, "#b9d9ee"], [1, "#5aa7d6"]]


def figure(data: list[Trace], height: int, **layout: Any) -> Figure:
    defaults = {
        "height": height,
        "font": {"family": FONT, "size": 12, "color": MUTED},
        "margin": {"l": 44, "r": 12, "t": 12, "b": 28},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": INK,
            "bordercolor": INK,
            "align": "left",
            "font": {"family": FONT, "color": "white", "size": 13},
        },
        "dragmode": False,  # or a finger on a chart could not scroll the page
        "showlegend": False,
    }
    return {"data": data, "layout": defaults | layout}


def axis(**settings: Any) -> dict[str, Any]:
    return {"fixedrange": True, "gridcolor": GRID, "zeroline": False} | settings


def session_axis(sittings: Sequence[Sitting], **settings: Any) -> dict[str, Any]:
    """A place for each session, and as many of their dates as fit."""
    places = list(range(0, len(sittings), ceil(len(sittings) / 8)))
    dates = [f"{on.day} {on:%b<br>%Y}" for on in (sittings[place].on for place in places)]
    return axis(
        tickvals=places,
        ticktext=dates,
        tickangle=0,
        ticks="",
        ticklabelstandoff=4,
        showgrid=False,
        **settings,
    )


def heat(reach: float, *, gap: int = 2, scale: bool = False) -> Trace:
    bar = {"thickness": 10, "outlinewidth": 0, "len": 0.6, "dtick": reach}
    shades = {"colorscale": DIVERGING, "zmin": -reach, "zmax": reach}
    return shades | {"xgap": gap, "ygap": gap, "showscale": scale, "colorbar": bar}


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def band(x: list[Any], low: list[float], high: list[float], colour: str, **more: Any) -> Trace:
    return {
        "x": x + x[::-1],
        "y": high + low[::-1],
        "mode": "lines",
        "fill": "toself",
        "fillcolor": colour,
        "line": {"width": 0},
        "hoverinfo": "skip",
        "showlegend": False,
    } | more


def label(text: str, x: Any, y: Any, **more: Any) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return {"text": text, "x": x, "y": y, "showarrow": False} | place | more


def plain(text: str) -> str:
    """Plotly reads tags in any text, so what a user typed goes through here."""
    return "<br>".join(escape(line, quote=False) for line in wrap(text, 48, max_lines=6))


def tip(title: str, *lines: str) -> str:
    return "<br>".join([f"<b>{plain(title)}</b>", *(plain(line) for line in lines if line)])
