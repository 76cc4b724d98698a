"""An evaluation's plots, for the report and the dashboard alike."""

from html import escape

import numpy as np
import plotly.graph_objects as go

from voxtrail_analytics.longitudinal.results import FIGURES, Evaluation, Figure, Task

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = {
    "default": "#0072b2",
    "single_session": "#56b4e9",
    "demographics": "#e69f00",
    "last_label": "#009e73",
}
GREY = "#767676"
EVENTS = {"state": "below the cutoff", "change": "decline"}
UNIT = {"range": [-0.02, 1.02]}


def comparison(
    evaluation: Evaluation, task: Task = "state", figure: str = "balanced_accuracy"
) -> go.Figure:
    results = [result for result in evaluation.of(task) if figure in result.figures]
    plot = _plot(evaluation, "Beside the baselines", f"{FIGURES[figure]}, with 95% interval")
    colours = [COLOURS.get(result.method, GREY) for result in results]
    return forest(plot, {result.title: result.figures[figure] for result in results}, colours)


def subgroups(evaluation: Evaluation, figure: str = "balanced_accuracy") -> go.Figure:
    rows = {
        f"{group.by}: {group.name} ({group.people} people)": group.figures.get(figure)
        for group in evaluation.subgroups
    }
    plot = _plot(evaluation, "State by subgroup", f"{FIGURES[figure]}, with 95% interval")
    return forest(plot, rows, [COLOURS["default"]] * len(rows))


def roc(evaluation: Evaluation, task: Task = "state") -> go.Figure:
    plot = _square(evaluation, f"ROC: {EVENTS[task]}", "False positive rate", "Sensitivity")
    for result in evaluation.of(task):
        if result.roc and result.method != "majority":
            false, true = zip(*result.roc, strict=True)
            line = {"color": COLOURS.get(result.method), "width": 2 + (result.method == "default")}
            plot.add_scatter(x=false, y=true, mode="lines", name=escape(result.title), line=line)
    return plot.update_layout(
        showlegend=True, legend={"x": 0.98, "y": 0.04, "xanchor": "right", "yanchor": "bottom"}
    )


def calibration(evaluation: Evaluation, task: Task = "state") -> go.Figure:
    plot = _square(
        evaluation, f"Calibration: {EVENTS[task]}", "Stated probability", "Observed rate"
    )
    result = evaluation.result(task)
    if result and (bins := result.calibration):
        counts = np.array([group.count for group in bins])
        plot.add_scatter(
            x=[group.stated for group in bins],
            y=[group.observed for group in bins],
            customdata=counts.tolist(),
            mode="lines+markers",
            marker={"size": (6 + 14 * np.sqrt(counts / counts.max())).tolist()},
            line={"color": COLOURS["default"]},
            hovertemplate="Stated %{x:.2f}, observed %{y:.2f} in %{customdata}<extra></extra>",
        )
    return plot


def confusion(evaluation: Evaluation, task: Task = "state") -> go.Figure:
    plot = _plot(evaluation, "Confusion", "The default's answer", "Label")
    if result := evaluation.result(task):
        counts = np.array(result.confusion)
        names = [escape(name.replace("_", " ")) for name in result.classes]
        plot.add_heatmap(
            x=names,
            y=names,
            z=(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).tolist(),
            text=counts.round().tolist(),
            texttemplate="%{text:,}<br>%{z:.0%}",
            colorscale="Blues",
            zmin=0,
            zmax=1,
            showscale=False,
            hoverinfo="skip",
        )
    return plot.update_yaxes(autorange="reversed")


def _plot(evaluation: Evaluation, title: str, x: str, y: str = "") -> go.Figure:
    return go.Figure().update_layout(
        title={"text": title + " (simulated data)" * evaluation.simulated, "font": {"size": 15}},
        xaxis_title=x,
        yaxis_title=y,
        template="plotly_white",
        height=360,
        margin={"l": 60, "r": 20, "t": 50, "b": 50},
        showlegend=False,
    )


def _square(evaluation: Evaluation, title: str, x: str, y: str) -> go.Figure:
    plot = _plot(evaluation, title, x, y).update_layout(xaxis=UNIT, yaxis=UNIT)
    line = {"color": GREY, "dash": "dot", "width": 1}
    return plot.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=line)


def forest(plot: go.Figure, rows: dict[str, Figure | None], colours: list[str]) -> go.Figure:
    for (name, found), colour in zip(rows.items(), colours, strict=True):
        row = {"y": [escape(name)], "hoverinfo": "text"}
        if found is None:
            plot.add_scatter(x=[0.5], mode="text", text="too few", textfont_color=GREY, **row)
        else:
            error = {"array": [found.high - found.value], "arrayminus": [found.value - found.low]}
            marker = {"color": colour, "size": 10}
            plot.add_scatter(
                x=[found.value],
                error_x=error,
                marker=marker,
                text=str(found),
                mode="markers",
                **row,
            )
    return plot.update_layout(
        xaxis=UNIT,
        yaxis={"autorange": "reversed", "type": "category"},
        height=max(360, 110 + 26 * len(rows)),
    )
