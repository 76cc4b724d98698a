"""A participant over time."""

from dash import html

from voxtrail.results.selectors import History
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
    sittings, cards, height = history.sittings, [], 440
    if figure := figures.trajectory(history):
        height = figure["layout"]["height"]
        chart = parts.chart("trajectory", figure, "Scores over time, as in the table of sessions")
        if len(sittings) > 1:
            key = html.Ul([html.Li(text, className=k) for k, text in _KEY.items()], className="key")
            cards.append(parts.card("Trajectory", key, chart))
        else:
            lead = "The band of expected change begins with the second session."
            cards.append(parts.card("Trajectory", chart, lead=lead))
    if any(score is not None for each in sittings for score in each.assessment.domains.values()):
        if len(sittings) > 1:
            figure = figures.domains(history, max(height, 440))
            lead = "All on one scale. Select any point to open its answers."
        else:
            figure = figures.profile(sittings[0], height)
            lead = "In standard deviations. Green holds 9 in 10 healthy people."
        chart = parts.chart("domains", figure, "Each domain's score, as in the PDF report")
        cards.append(parts.card("Domains", chart, lead=lead))
    return [parts.columns(*cards, kind="wide-left")] if len(cards) == 2 else cards
