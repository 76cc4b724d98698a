"""One person over time: scores against the band of expected change, estimates and labels."""

from collections.abc import Sequence
from typing import Any

from voxtrail.results.selectors import History, Sitting
from voxtrail_analytics.longitudinal.reliable import COMPOSITE, DOMAINS
from voxtrail_analytics.longitudinal.reliable.scales import Scale
from voxtrail_analytics.saliency import HEALTHY_RANGE
from voxtrail_dashboards import links, series
from voxtrail_dashboards.figures import theme
from voxtrail_dashboards.figures.theme import Figure, Trace, axis, label, tip
from voxtrail_dashboards.series import Level
from voxtrail_dashboards.wording import OUTCOMES, day, percent, signed

MARKS = {
    "worse": ("triangle-down", theme.VERMILION, 1.45),
    "better": ("triangle-up", theme.GREEN, 1.45),
    "steady": ("circle", theme.BLUE, 1),
    "quiet": ("circle", "white", 1),
}
EVENT_MARKS = {
    "Missed visit": ("x", theme.FAINT),
    "Channel switch": ("diamond", theme.INK),
    "Treatment": ("cross", theme.PURPLE),
    "Illness": ("square", theme.ORANGE),
}
_TITLE = 42  # pixels above each row
_RULER = {"showline": True, "linecolor": theme.FAINT, "ticks": "outside", "tickangle": 0}
_HEAD = {"size": 13, "color": theme.INK}


def trajectory(history: History) -> Figure | None:
    """Rows that share one time axis. A row with nothing to show is left out."""
    runs = series.levels(history.sittings, COMPOSITE.key)
    cutoff = history.participant.study.cutoff
    rows: list[tuple[str, int, list[Trace], dict[str, Any]]] = []
    if runs:
        title = _title("Composite score", "in standard deviations of stable people")
        rows.append(
            (title, 200, _levels(runs, COMPOSITE, 9), {"range": series.height(runs), "nticks": 7})
        )
    if estimated := [sitting for sitting in history.sittings if sitting.estimate]:
        title = _title("MCI probability", "\u2501 history, 90% interval   \u25c7 one session")
        scale = {"range": [-0.07, 1.07], "tickformat": ".0%", "dtick": 0.5}
        rows.append((title, 110, _estimates(estimated), scale))
    if totals := [row.moca_total for row in history.labels if row.moca_total is not None]:
        title = _title("MoCA total", f"dotted: the cutoff of {cutoff}")
        scale = {"range": [min(*totals, cutoff) - 2, 32.5], "tickvals": sorted({0, 10, 20, cutoff})}
        rows.append((title, 80, _totals(history), scale))
    if not rows:
        return None
    title, pixels, traces, scale = rows[0]
    spare = (390 if len(history.sittings) > 1 else 280) - sum(row[1] for row in rows)
    rows[0] = (title, pixels + max(spare, 0), traces, scale)
    happened = series.events(history)
    strip = 30 if happened else 4

    total = sum(_TITLE + row[1] for row in rows) + strip
    data, titles, axes, top = [], [], {}, 1.0
    for number, (title, pixels, traces, scale) in enumerate(rows, start=2):
        top -= _TITLE / total
        titles.append(label(title, 0, top, xshift=-42, yshift=4, font=_HEAD))
        axes[f"yaxis{number}"] = axis(domain=[max(top - pixels / total, 0), top], **scale)
        data += [trace | {"yaxis": f"y{number}", "showlegend": False} for trace in traces]
        top -= pixels / total
    legend = 30 if happened else 0
    return theme.figure(
        _events(happened) + data,
        total + 38 + legend,
        margin={"l": 44, "r": 16, "t": 0, "b": 38 + legend},
        xaxis=_time_axis(history, nticks=8, anchor="free", position=0, **_RULER),
        yaxis=axis(domain=[0, strip / total], range=[-1, 1], visible=False),
        annotations=titles,
        shapes=[_rule(event, strip / total) for event in happened if event.kind != "Missed visit"],
        showlegend=bool(happened),
        legend={"orientation": "h", "x": 0, "y": 0, "yref": "container", "itemclick": False},
        **axes,
    )


def domains(history: History, height: int) -> Figure:
    """The eight domains, small and on one scale, so that the one that fell stands out."""
    runs = {domain.key: series.levels(history.sittings, domain.key) for domain in DOMAINS}
    reach = series.height([run for found in runs.values() for run in found])
    down = len(DOMAINS) // 2
    data, titles, axes = [], [], {}
    # The composite's four come first: alerts rest on them.
    ordered = sorted(DOMAINS, key=lambda domain: domain not in COMPOSITE.domains)
    for index, domain in enumerate(ordered):
        row, column = divmod(index, 2)
        left, top = column * 0.53, 1 - row / down - 28 / height
        x, y = f"x{index + 1}".removesuffix("1"), f"y{index + 1}".removesuffix("1")
        axes[f"xaxis{x[1:]}"] = _time_axis(
            history, domain=[left, left + 0.47], anchor=y, visible=False
        )
        axes[f"yaxis{y[1:]}"] = axis(
            domain=[1 - (row + 1) / down + 2 / height, top], range=reach, anchor=x, visible=False
        )
        found = _levels(runs[domain.key], domain, 5.5)
        data += [trace | {"xaxis": x, "yaxis": y} for trace in found]
        latest = series.level_of(history.sittings[-1], domain.key)
        titles.append(label(f"<b>{domain.title}</b>", left, top, font=_HEAD))
        titles.append(label(_latest(latest), left + 0.47, top, xanchor="right"))
    margin = {"l": 0, "r": 0, "t": 0, "b": 0}
    return theme.figure(
        data, height, margin=margin, annotations=titles, plot_bgcolor="#f8fafb", **axes
    )


def profile(sitting: Sitting, height: int) -> Figure:
    """A first session has no change to show, so its domains stand against the healthy range."""
    scores = [sitting.assessment.domains[domain.key] for domain in DOMAINS]
    reach = max(3, *(abs(score) + 0.8 for score in scores if score is not None))
    low, high = HEALTHY_RANGE
    trace = {
        "x": [score or 0 for score in scores],
        "y": [domain.title for domain in DOMAINS],
        "mode": "markers+text",
        "text": ["missing" if score is None else signed(score) for score in scores],
        "textposition": "top center",
        "marker": {
            "size": [0 if score is None else 12 for score in scores],
            "color": [theme.VERMILION if (score or 0) < low else theme.BLUE for score in scores],
            "opacity": 1,
        },
        "hoverinfo": "none",
        "customdata": [links.answers(sitting.id, domain.items) for domain in DOMAINS],
    }
    healthy = {"type": "rect", "x0": low, "x1": high, "yref": "paper", "y0": 0, "y1": 1}
    return theme.figure(
        [trace],
        height,
        margin={"l": 104, "r": 8, "t": 4, "b": 28},
        xaxis=axis(range=[-reach, reach], showgrid=False),
        yaxis=axis(range=[len(DOMAINS) - 0.5, -0.7], tickfont=_HEAD, ticklabelstandoff=6),
        shapes=[healthy | {"layer": "below", "fillcolor": theme.HEALTHY, "line": {"width": 0}}],
    )


def _title(name: str, note: str) -> str:
    return f'<b>{name}</b>   <span style="font-size:12px;color:{theme.MUTED}">{note}</span>'


def _time_axis(history: History, **settings: Any) -> dict[str, Any]:
    first, last = series.span(history)
    dates = "%b %Y" if (last - first).days > 240 else "%-d %b<br>%Y"
    return axis(type="date", range=[first, last], showgrid=False, tickformat=dates, **settings)


def _latest(level: Level | None) -> str:
    if level is None:
        return "missing"
    if level.change.z is None:
        return ""
    tone = series.tone(level)
    text = f"z {signed(level.change.z)}"
    if arrow := {"worse": "\u25bc", "better": "\u25b2"}.get(tone):
        return f'<span style="color:{MARKS[tone][1]}"><b>{arrow} {text}</b></span>'
    return text


def _levels(runs: Sequence[Sequence[Level]], scale: Scale, size: float) -> list[Trace]:
    bands = [band for run in runs if (band := series.band_of(run))]
    traces = [theme.band(band.days, band.low, band.high, theme.BAND) for band in bands]
    for run in runs:
        symbols, colours, sizes = zip(*(MARKS[series.tone(level)] for level in run), strict=True)
        crowding = 0.75 if len(run) > 14 else 1
        traces.append(
            {
                "x": [level.sitting.on for level in run],
                "y": [round(level.value, 3) for level in run],
                "mode": "lines+markers",
                "line": {"color": theme.BLUE, "width": size / 4},
                "marker": {
                    "symbol": symbols,
                    "color": colours,
                    "opacity": 1,
                    "size": [size * crowding * scaled for scaled in sizes],
                    "line": {
                        "color": [theme.BLUE if c == "white" else c for c in colours],
                        "width": size / 5,
                    },
                },
                "hovertext": [_level_tip(level, scale) for level in run],
                "hoverinfo": "text",
                "customdata": [links.answers(level.sitting.id, scale.items) for level in run],
            }
        )
    return traces


def _level_tip(level: Level, scale: Scale) -> str:
    change = level.change
    if level.band is None:
        return tip(level.sitting.title, f"{scale.title} {signed(level.value)}", change.reason)
    low, high = map(signed, level.band)
    return tip(
        level.sitting.title,
        f"{scale.title} {signed(level.value)}; expected {low} to {high}",
        f"{OUTCOMES[change.outcome].label}, z = {signed(change.z)}",
    )


def _estimates(sittings: Sequence[Sitting]) -> list[Trace]:
    traces = []
    given = [(s, s.estimate) for s in sittings if s.estimate and not s.estimate["abstained"]]
    for run in series.runs_of([sitting for sitting, _ in given]):
        days, estimates = [s.on for s in run], [s.estimate or {} for s in run]
        low, high, history, alone = (
            [estimate[key] for estimate in estimates]
            for key in ("low", "high", "probability", "single_session")
        )
        shared = {
            "x": days,
            "hoverinfo": "text",
            "hovertext": [_estimate_tip(sitting) for sitting in run],
            "customdata": [links.answers(sitting.id) for sitting in run],
        }
        diamond = {"symbol": "diamond-open", "color": theme.MUTED, "size": 7}
        line = {"y": history, "mode": "lines+markers", "line": {"color": theme.PURPLE, "width": 2}}
        if len(run) == 1:
            reach = {"array": [high[0] - history[0]], "arrayminus": [history[0] - low[0]]}
            line["error_y"] = reach | {"symmetric": False, "color": theme.tint(theme.PURPLE, 0.5)}
        traces.append(theme.band(days, low, high, theme.tint(theme.PURPLE, 0.15)))
        traces += [shared | {"y": alone, "mode": "markers", "marker": diamond}, shared | line]
    if declined := [s for s in sittings if s.estimate and s.estimate["abstained"]]:
        traces.append(
            {
                "x": [sitting.on for sitting in declined],
                "y": [0.5] * len(declined),
                "mode": "text",
                "text": "n/a",
                "hoverinfo": "text",
                "hovertext": [_estimate_tip(sitting) for sitting in declined],
                "customdata": [links.answers(sitting.id) for sitting in declined],
            }
        )
    return traces


def _estimate_tip(sitting: Sitting) -> str:
    estimate = sitting.estimate or {}
    if estimate["abstained"]:
        return tip(sitting.title, "The model gave no estimate.", estimate["abstained"])
    interval = f"{percent(estimate['low'])} to {percent(estimate['high'])}"
    return tip(
        sitting.title,
        f"From the history: {percent(estimate['probability'])} ({interval})",
        f"From this session alone: {percent(estimate['single_session'])}",
    )


def _totals(history: History) -> list[Trace]:
    given = [row for row in history.labels if row.moca_total is not None]
    cutoff = history.participant.study.cutoff
    return [
        {
            "x": series.span(history),
            "y": [cutoff, cutoff],
            "mode": "lines",
            "line": {"color": theme.FAINT, "width": 1, "dash": "dot"},
            "hoverinfo": "skip",
        },
        {
            "x": [row.assessed_on for row in given],
            "y": [row.moca_total for row in given],
            "mode": "markers+text" if len(given) <= 14 else "markers",
            "text": [row.moca_total for row in given],
            "textposition": "top center",
            "cliponaxis": False,
            "marker": {"symbol": "square", "size": 7, "color": theme.INK},
            "hoverinfo": "text",
            "hovertext": [
                tip(day(row.assessed_on), f"MoCA {row.moca_total}", row.get_diagnosis_display())
                for row in given
            ],
        },
    ]


def _events(happened: Sequence[series.Event]) -> list[Trace]:
    return [
        {
            "name": kind,
            "x": [event.on for event in found],
            "y": [0] * len(found),
            "mode": "markers",
            "marker": {"symbol": symbol, "color": colour, "size": 10},
            "hoverinfo": "text",
            "hovertext": [tip(f"{kind}, {day(event.on)}", event.text) for event in found],
        }
        for kind, (symbol, colour) in EVENT_MARKS.items()
        if (found := [event for event in happened if event.kind == kind])
    ]


def _rule(event: series.Event, bottom: float) -> dict[str, Any]:
    line = {"color": theme.tint(EVENT_MARKS[event.kind][1], 0.45), "width": 1, "dash": "dash"}
    reach = {"x0": event.on, "x1": event.on, "yref": "paper", "y0": bottom * 0.7, "y1": 0.92}
    return {"type": "line", "layer": "below", "line": line} | reach
