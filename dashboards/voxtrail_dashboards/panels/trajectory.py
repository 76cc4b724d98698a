"""A participant over time."""

from dash import html

from voxtrail.results.selectors import History
from voxtrail_dashboards import series
from voxtrail_dashboards.figures import trajectory as figures
from voxtrail_dashboards.panels import parts
from voxtrail_dashboards.panels.base import Children

_KEY = {
    "band": "Expected from baseline (90%)",
    "start": "Baseline",
    "down": "Reliable decline",
    "up": "Reliable improvement",
}


def draw(history: History) -> Children:
    if not history.sittings and all(label.moca_total is None for label in history.labels):
        return []
    figure = figures.trajectory(history)
    height = figure["layout"]["height"]
    key = html.Ul([html.Li(text, className=kind) for kind, text in _KEY.items()], className="key")
    description = "Scores over time. The table of sessions below gives the same figures."
    main = parts.card("Trajectory", key, parts.chart("trajectory", figure, description))
    if not any(series.levels(history.sittings, key) for key in figures.SCALES):
        return [main]
    small = figures.domains(history, max(height, 440))
    beside = parts.card(
        "Domains",
        parts.chart("domains", small, "Each domain over time. The Change tab has a table."),
        lead="All on one scale. Select any point to open its answers.",
    )
    return [parts.columns(main, beside, kind="wide-left")]
