"""A study at a glance: each person's sparkline, and each group's mean."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from voxtrail_dashboards.figures import theme
from voxtrail_dashboards.figures.theme import Figure, axis, plain, tip
from voxtrail_dashboards.wording import signed

SPARK_WIDTH, SPARK_HEIGHT = 120, 34
_PIXELS_PER_SD = 8
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x")


def sparkline(values: Sequence[float | None], colour: str) -> str:
    """An image's address. All share one scale, unless a line would not fit, so slopes compare."""
    step = (SPARK_WIDTH - 8) / max(len(values) - 1, 1)
    known = [(4 + index * step, value) for index, value in enumerate(values) if value is not None]
    low, high = min(value for _, value in known), max(value for _, value in known)
    scale = min(_PIXELS_PER_SD, (SPARK_HEIGHT - 8) / max(high - low, 1))
    points = [(x, SPARK_HEIGHT / 2 - (value - (low + high) / 2) * scale) for x, value in known]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SPARK_WIDTH} {SPARK_HEIGHT}">'
        f'<path d="M4 {points[0][1]:.1f}H{points[-1][0]:.1f}" stroke="#d3dae1"/>'
        f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}" fill="none" '
        f'stroke="{colour}" stroke-width="1.8" stroke-linejoin="round"/>'
        f'<circle cx="{points[-1][0]:.1f}" cy="{points[-1][1]:.1f}" r="3" fill="{colour}"/></svg>'
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def group_trajectories(means: Sequence[dict[str, Any]]) -> Figure:
    groups = {name: list(rows) for name, rows in groupby(means, lambda row: row["group"])}
    bands, lines = [], []
    for index, (name, rows) in enumerate(groups.items()):
        title = name or ("No cohort" if len(groups) > 1 else "Everyone")
        colour = theme.SERIES[index % len(theme.SERIES)]
        visits = [row["visit"] for row in rows]
        low, high = ([row["mean"] + side * _reach(row) for row in rows] for side in (-1, 1))
        bands.append(theme.band(visits, low, high, theme.tint(colour, 0.13)))
        lines.append(
            {
                "name": plain(title),
                "x": visits,
                "y": [row["mean"] for row in rows],
                "mode": "lines+markers",
                "line": {"color": colour, "width": 2},
                "marker": {"symbol": _SYMBOLS[index % len(_SYMBOLS)], "size": 7},
                # One visit alone makes no band.
                "error_y": {"array": [_reach(rows[0])], "visible": len(rows) == 1},
                "hoverinfo": "text",
                "hovertext": [_tip(title, row) for row in rows],
            }
        )
    last = max(row["visit"] for row in means)
    return theme.figure(
        bands + lines,
        280,
        margin={"l": 56, "r": 8, "t": 28, "b": 44},
        xaxis=axis(title={"text": "Visit"}, dtick=1 + last // 15, tick0=1, showgrid=False),
        yaxis=axis(title={"text": "Composite"}, autorangeoptions={"include": [-1, 1]}),
        showlegend=True,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False},
    )


def _reach(row: dict[str, Any]) -> float:
    """Half of the 95% interval. The series for Student's t spares the web process SciPy."""
    freedom = row["people"] - 1
    return (1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3) * row["error"]


def _tip(title: str, row: dict[str, Any]) -> str:
    mean = f"Mean {signed(row['mean'], 2)} \N{PLUS-MINUS SIGN} {_reach(row):.2f}"
    return tip(f"{title}, visit {row['visit']}", mean, f"{row['people']:,} people")
