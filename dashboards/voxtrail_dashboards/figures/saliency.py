"""The saliency map, its history, and what each item adds."""

from collections.abc import Sequence
from itertools import groupby
from math import floor
from textwrap import wrap

from voxtrail.results.selectors import Sitting
from voxtrail_analytics.saliency import HEALTHY_RANGE, Axis, Point, Provenance
from voxtrail_dashboards import links
from voxtrail_dashboards.figures import theme
from voxtrail_dashboards.figures.theme import Figure, Trace, axis, label, plain, tip
from voxtrail_dashboards.wording import signed

Profile = tuple[Sitting, Sequence[Point]]

MODULE_COLOURS = ("#0072b2", "#00805e", "#a4508b", "#8a6100")
_RIM, _DEEPEST = 3.0, -8
_UNAVAILABLE, _NAVY = "#6f7b87", "#123f63"


def radar(axes: Sequence[Axis], later: Profile, earlier: Profile | None) -> Figure:
    """Outward is better. A line breaks at an axis with no value, and never bridges it."""
    step = 360 / len(axes)
    angles = [step * (index + 0.5) for index in range(len(axes))]
    profiles = [profile for profile in (earlier, later) if profile]
    values = [point.value for _, points in profiles for point in points if point.value is not None]
    centre = max(min(floor(min(values, default=0) - 1), -5), _DEEPEST)
    lacking = [
        all(points[index].value is None for _, points in profiles) for index in range(len(axes))
    ]
    absent = [index for index, gone in enumerate(lacking) if gone]
    low, high = HEALTHY_RANGE
    data = [
        _wedges(
            [180], 360, low, high, theme.HEALTHY, name="Healthy range (9 in 10)", showlegend=True
        ),
        _wedges([angles[i] for i in absent], step, centre, _RIM, "#f1f3f5", name="Unavailable")
        | {
            "marker": {
                "color": "#f1f3f5",
                "pattern": {"shape": "/", "fgcolor": "#dde2e7", "bgcolor": "#f7f8fa"},
            },
            "showlegend": bool(absent),
            "hoverinfo": "text",
            "hovertext": [_point_tip(axes[i], later[0], later[1][i]) for i in absent],
        },
    ]
    thickness = (_RIM - centre) / 40
    titles, first = [], 0
    for index, (module, members) in enumerate(groupby(axes, lambda each: each.module)):
        count, colour = len(list(members)), MODULE_COLOURS[index]
        middle = step * (first + count / 2)
        data.append(_wedges([middle], step * count - 3, _RIM, _RIM + thickness, colour))
        titles.append(_corner(module, index, colour))
        first += count
    if earlier:
        data.append(_profile(axes, angles, earlier, centre, latest=False))
    data.append(_profile(axes, angles, later, centre, latest=True))
    ticks = ["<br>".join(wrap(each.title, 11, break_long_words=False)) for each in axes]
    for index in absent:
        ticks[index] = f'<i><span style="color:{_UNAVAILABLE}">{ticks[index]}</span></i>'
    return theme.figure(
        data,
        680,
        margin={"l": 84, "r": 84, "t": 56, "b": 112},
        polar={
            "bgcolor": "rgba(0,0,0,0)",
            "barmode": "overlay",
            "hole": 0.12,  # keeps apart the axes whose values lie beyond the scale
            "radialaxis": {
                "range": [centre, _RIM + thickness],
                "tickvals": list(range(centre + 2 - centre % 2, 3, 2)),
                "angle": 90,
                "tickangle": 90,
                "showline": False,
                "ticks": "",
                "gridcolor": "#d9dfe5",
                "tickfont": {"size": 11},
            },
            "angularaxis": {
                "direction": "clockwise",
                "tickvals": angles,
                "ticktext": ticks,
                "tickfont": {"size": 12, "color": theme.INK},
                "showline": False,
                "ticklen": 4,
                "tickcolor": "white",
                "gridcolor": theme.GRID,
            },
        },
        annotations=titles,
        showlegend=True,
        legend={
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": 0,
            "yref": "container",
            "traceorder": "reversed",
            "itemclick": False,
        },
    )


def heat_map(axes: Sequence[Axis], profiles: Sequence[Profile]) -> Figure:
    cells = [[(sitting, points[row]) for sitting, points in profiles] for row in range(len(axes))]
    rows = list(range(len(axes)))
    roomy = len(profiles) <= 12
    trace = {
        "type": "heatmap",
        "z": [[point.value for _, point in row] for row in cells],
        "text": [[signed(point.value) for _, point in row] for row in cells],
        "texttemplate": "%{text}" if roomy else "",
        "textfont": {"color": theme.INK, "size": 11},
        "hoverinfo": "text",
        "hovertext": [[_point_tip(axes[row], *cell) for cell in cells[row]] for row in rows],
        "customdata": [[links.answers(s.id, point.items) for s, point in row] for row in cells],
    } | theme.heat(3, scale=not roomy)
    names = [
        each.title
        if any(point.value is not None for _, point in row)
        else f'<i><span style="color:{_UNAVAILABLE}">{each.title} (n/a)</span></i>'
        for each, row in zip(axes, cells, strict=True)
    ]
    bars, first = [], 0
    for colour, (_, members) in zip(MODULE_COLOURS, groupby(axes, lambda a: a.module), strict=True):
        last = first + len(list(members))
        place = {"xref": "paper", "xsizemode": "pixel", "xanchor": 0, "x0": -7, "x1": -3}
        look = {"type": "rect", "fillcolor": colour, "line": {"width": 0}}
        bars.append(place | look | {"y0": first - 0.42, "y1": last - 0.58})
        first = last
    return theme.figure(
        [trace],
        25 * len(axes) + 44,
        margin={"l": 150, "r": 0, "t": 44, "b": 0},
        xaxis=theme.session_axis(
            [sitting for sitting, _ in profiles],
            side="top",
            range=[-0.5, max(len(profiles), 4) - 0.5],
        ),
        yaxis=axis(
            tickvals=rows,
            ticktext=names,
            range=[len(axes) - 0.5, -0.5],
            showgrid=False,
            ticks="",
            ticklabelstandoff=10,
            tickfont={"color": theme.INK},
        ),
        shapes=bars,
    )


def contributions(
    parts: Sequence[tuple[str, float, str]], worse: int, unit: str, height: int
) -> Figure:
    """Each part's name, value and address. `worse` is the sign that points to impairment."""
    names, values, addresses = zip(*sorted(parts, key=lambda part: -worse * part[1]), strict=True)
    reach = max(*map(abs, values), 0.1)
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": [plain(name) for name in names],
        "x": values,
        "text": [signed(value, 2) for value in values],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "marker": {"color": [theme.VERMILION if v * worse > 0 else theme.BLUE for v in values]},
        "hoverinfo": "none",
        "customdata": addresses,
    }
    room = [min(*values, 0) - reach * 0.35, max(*values, 0) + reach * 0.35]
    return theme.figure(
        [trace],
        min(height, 38 * len(names) + 48),
        margin={"l": 8, "r": 8, "t": 4, "b": 44},
        bargap=0.35,
        xaxis=axis(title={"text": unit}, range=room, zeroline=True, zerolinecolor=theme.FAINT),
        yaxis=axis(
            autorange="reversed",
            automargin=True,
            dtick=1,
            showgrid=False,
            tickfont={"color": theme.INK},
        ),
    )


def _wedges(
    angles: list[float], width: float, inner: float, outer: float, colour: str, **more: object
) -> Trace:
    return {
        "type": "barpolar",
        "theta": angles,
        "width": width,
        "base": inner,
        "r": [outer - inner] * len(angles),
        "marker": {"color": colour, "line": {"width": 0}},
        "hoverinfo": "skip",
        "showlegend": False,
    } | more


def _corner(module: str, index: int, colour: str) -> dict[str, object]:
    right, top = index in (0, 1), index in (0, 3)
    return label(
        f"<b>{module}</b>",
        int(right),
        int(top),
        xanchor="right" if right else "left",
        xshift=80 if right else -80,
        yshift=16 if top else -36,
        font={"size": 14, "color": colour},
    )


def _profile(
    axes: Sequence[Axis],
    angles: list[float],
    profile: Profile,
    centre: float,
    *,
    latest: bool,
) -> Trace:
    sitting, points = profile
    around = [*range(len(axes)), 0]
    radii = [None if p.value is None else min(max(p.value, centre), _RIM) for p in points]
    look: Trace = {
        "line": {"color": theme.MUTED, "width": 1.6, "dash": "dot"},
        "marker": {"color": "white", "size": 7, "line": {"color": theme.MUTED, "width": 1.5}},
    }
    if latest:
        low = [(radii[index] or 0) < HEALTHY_RANGE[0] for index in around]
        look = {
            "line": {"color": _NAVY, "width": 2.4},
            "marker": {"color": [theme.VERMILION if out else _NAVY for out in low], "size": 10},
            "fill": "none" if None in radii else "toself",
            "fillcolor": theme.tint(_NAVY, 0.09),
            "hoveron": "points",
        }
        look["marker"] |= {"opacity": 1, "line": {"color": "white", "width": 1}}
    return look | {
        "type": "scatterpolar",
        "name": sitting.title,
        "theta": [angles[index] for index in around],
        "r": [radii[index] for index in around],
        "mode": "lines+markers",
        "hoverinfo": "text",
        "hovertext": [_point_tip(axes[index], sitting, points[index]) for index in around],
        "customdata": [links.answers(sitting.id, points[index].items) for index in around],
    }


def _point_tip(of: Axis, sitting: Sitting, point: Point) -> str:
    if point.provenance == Provenance.UNAVAILABLE:
        return tip(f"{of.title}: unavailable", sitting.title, point.note)
    expected = "" if point.baseline is None else f"Own baseline: {signed(point.baseline)}"
    return tip(f"{of.title}: {signed(point.value)}", sitting.title, expected, of.meaning)
