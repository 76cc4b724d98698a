"""Saliency: two sessions on one map, every session on a heat map, and each item's part."""

from collections.abc import Sequence
from itertools import groupby

from dash import html
from django.http import HttpRequest, QueryDict

from voxtrail.results.selectors import History, Sitting
from voxtrail.studies.models import BatteryVersion
from voxtrail_analytics.longitudinal.reliable.change import Z_90
from voxtrail_analytics.saliency import AXES, MEASURED_AXES, Axis, Point, Provenance
from voxtrail_dashboards import links, wording
from voxtrail_dashboards.figures import saliency as figures
from voxtrail_dashboards.panels import parts
from voxtrail_dashboards.panels.base import Children, Panel, open_participant
from voxtrail_dashboards.panels.pairs import chosen_pair
from voxtrail_dashboards.wording import signed

MAPS = {"measured": ("Measured scores", MEASURED_AXES), "ovbm": ("OVBM biomarkers", AXES)}
_FELL = "\u25bc is reliably below this person's own baseline."
_KEYS = {
    "measured": _FELL,
    "ovbm": f"{_FELL} Replicated: made as in the OVBM paper. Proxy: another measure stands in.",
}
_MOST_PARTS = 14


def chosen_map(history: History, query: QueryDict) -> str:
    asked = query.get("map", "")
    return asked if asked in MAPS else history.sittings[-1].saliency.preferred


def draw(request: HttpRequest, history: History, query: QueryDict) -> Children:
    if not history.sittings:
        return []
    kind = chosen_map(history, query)
    name, axes = MAPS[kind]
    profiles = {s.id: (s, getattr(s.saliency, kind).points) for s in history.sittings}
    first, second = chosen_pair(history, query)
    earlier, later = None if first is second else profiles[first.id], profiles[second.id]
    radar = figures.radar(axes, later, earlier)
    warning = html.P(
        "These sessions came over different channels, recognisers or batteries, so a difference "
        "between them may not be a change in the person.",
        className="notice warn",
    )
    return [
        *([warning] if first.conditions != second.conditions else []),
        parts.columns(
            parts.card(
                name,
                parts.chart("map", radar, "The saliency map. The table of axes gives its values."),
                html.P(getattr(second.saliency, kind).label, className="muted small"),
                lead="In standard deviations of healthy people. Nearer the centre is worse.",
            ),
            html.Div(
                [_axes(axes, later, earlier), html.P(_KEYS[kind], className="fine")],
                className="card",
            ),
            kind="map",
        ),
        parts.columns(
            parts.card(
                "Session by session",
                parts.chart(
                    "heat",
                    figures.heat_map(axes, [*profiles.values()]),
                    "Each axis by session",
                ),
                lead="Orange is below the healthy mean and blue above. A gap has no value.",
            ),
            _contributions(second),
        ),
    ]


def _axes(
    axes: Sequence[Axis], later: figures.Profile, earlier: figures.Profile | None
) -> html.Div:
    shown = [profile for profile in (earlier, later) if profile]
    rows = []
    modules = groupby(enumerate(axes), lambda numbered: numbered[1].module)
    for colour, (module, members) in zip(figures.MODULE_COLOURS, modules, strict=True):
        head = html.Th(module, colSpan=len(shown) + 1, style={"color": colour})
        rows.append(html.Tr(head, className="module"))
        for index, axis in members:
            point = later[1][index]
            cells = [_value(sitting, points[index]) for sitting, points in shown]
            if all(points[index].value is None for _, points in shown):
                cells = []
            name = _axis(axis, point, span=1 + len(shown) - len(cells))
            rows.append(html.Tr([name, *cells], className=point.provenance))
    heads = ["Axis", *(f"#{s.on.day}\N{NO-BREAK SPACE}{s.on:%b %Y}" for s, _ in shown)]
    return parts.table("Axes", heads, rows, "axes")


def _axis(axis: Axis, point: Point, span: int) -> html.Th:
    children: Children = [axis.title]
    if point.provenance != Provenance.MEASURED:
        children.append(html.Span(point.provenance, className="origin", title=point.note))
    lacks = f" {point.note}." if point.provenance == Provenance.UNAVAILABLE else ""
    return html.Th([*children, html.Small(axis.meaning + lacks)], scope="row", colSpan=span)


def _value(sitting: Sitting, point: Point) -> html.Td:
    if point.value is None:
        return parts.number(wording.MISSING)
    fell = point.z is not None and point.z < -Z_90
    return parts.number(
        html.A(
            signed(point.value),
            href=links.answers(sitting.id, point.items),
            className="fell" if fell else None,
            title="Reliably below this person's baseline" if fell else None,
        )
    )


def _contributions(sitting: Sitting) -> html.Section:
    """The model's if it gave an estimate; otherwise each item's part in the composite's change."""
    if sitting.estimate and not sitting.estimate["abstained"]:
        shares, worse, unit = sitting.estimate["contributions"], 1, "Log-odds of MCI"
        lead = "What raised (orange) or lowered (blue) the model's estimate"
    else:
        by_item = sitting.assessment.change.composite.by_item
        shares = {f"item_{item:02}": share for item, share in by_item.items()}
        worse, unit = -1, "Part of the composite's z"
        lead = "What pulled the composite below (orange) or above (blue) its expected level"
    if not shares:
        why = f"{sitting.assessment.change.composite.reason}, so there is no change to explain."
        return parts.card("Contributions by item", parts.empty("None for this session", why))
    battery = BatteryVersion.load(sitting.session.battery_id)
    largest = sorted(shares, key=lambda name: -abs(shares[name]))
    bars = [
        (
            wording.feature_title(name, battery),
            shares[name],
            links.answers(sitting.id, filter(None, [wording.item_of(name)])),
        )
        for name in largest[:_MOST_PARTS]
    ]
    if rest := largest[_MOST_PARTS:]:
        bars.append(("All others", sum(shares[name] for name in rest), links.answers(sitting.id)))
    told = ", ".join(f"{name} {signed(value, 2)}" for name, value, _ in bars)
    chart = parts.chart("parts", figures.contributions(bars, worse, unit, 444), told)
    return parts.card("Contributions by item", chart, lead=f"{lead} on {wording.day(sitting.on)}.")


PANEL = Panel("saliency", lambda *key: History(open_participant(*key), "saliency"), draw)
