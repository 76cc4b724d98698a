"""Change between any two sessions: reliable change beside the model's class."""

from dash import html
from django.http import HttpRequest, QueryDict

from voxtrail.results.selectors import History, Sitting
from voxtrail_analytics.longitudinal.reliable import COMPOSITE, DOMAINS, Change, Comparison
from voxtrail_analytics.longitudinal.reliable.scales import Scale
from voxtrail_dashboards import links, trust, wording
from voxtrail_dashboards.figures import change as figures
from voxtrail_dashboards.panels import parts
from voxtrail_dashboards.panels.base import Children, Panel, open_participant
from voxtrail_dashboards.panels.pairs import chosen_pair
from voxtrail_dashboards.wording import signed

_CLASSES = {"improved": "rose above", "no_change": "stayed on one side", "decline": "fell below"}


def draw(request: HttpRequest, history: History, query: QueryDict) -> Children:
    if len(history.sittings) < 2:
        return []
    earlier, later = chosen = chosen_pair(history, query)
    pair = next((each for each in later.result.changes if each["earlier"] == earlier.id), None)
    if pair is None:
        same = parts.empty("Choose two different sessions", "Change runs from one to a later one.")
        return [html.Div(same, className="card")]
    told = "Every pair of sessions. Choose a pair above to read it as a table."
    figure = figures.matrix(history.sittings, figures.reliable_cell, chosen)
    lead = "The composite's z, marked where it is beyond retest variation. Select any pair."
    reliable = parts.card("Reliable change", parts.chart("reliable", figure, told), lead=lead)
    said = (each["model"] for sitting in history.sittings for each in sitting.result.changes)
    if history.model and any(change and change["outcome"] for change in said):
        figure = figures.matrix(history.sittings, figures.model_cell, chosen)
        lead = "Whether the model thinks that the MoCA total crossed the cutoff."
        record = f"{trust.record_on_change(history.model)} {trust.caution(history.model)}"
        shown = parts.chart("model", figure, told), html.P(record, className="fine")
        model = parts.card("The model's class", *shown, lead=lead)
        return [parts.columns(reliable, model), _detail(earlier, later, pair)]
    return [parts.columns(reliable, _detail(earlier, later, pair))]


def _detail(earlier: Sitting, later: Sitting, pair: figures.Pair) -> html.Section:
    comparison = Comparison.model_validate(pair["reliable"])
    rows = [_row(COMPOSITE, comparison.composite, earlier, later)]
    rows += [_row(domain, comparison.domains[domain.key], earlier, later) for domain in DOMAINS]
    heads = ["Scale", "#From", "#To", "#Expected", "#z", "Outcome"]
    if comparison.composite.reason:
        lead = f"{comparison.composite.reason}."
    else:
        lead = "In standard deviations, on the items that both have. Expected allows for practice."
    return parts.card(
        f"{earlier.title} to {later.title}",
        *_model_says(pair),
        parts.table("Change by scale", heads, rows, "pair"),
        lead=lead,
    )


def _row(scale: Scale, change: Change, earlier: Sitting, later: Sitting) -> html.Tr:
    def linked(sitting: Sitting, value: float | None) -> html.Td:
        address = links.answers(sitting.id, scale.items)
        return parts.number(signed(value) if value is None else html.A(signed(value), href=address))

    band = "" if change.z is None else f"{signed(change.low)} to {signed(change.high)}"
    return html.Tr(
        [
            html.Th(scale.title, scope="row"),
            linked(earlier, change.baseline),
            linked(later, change.observed),
            parts.number(band or wording.MISSING),
            parts.number(signed(change.z)),
            html.Td(parts.badge(wording.OUTCOMES[change.outcome])),
        ]
    )


def _model_says(pair: figures.Pair) -> Children:
    if not (change := pair["model"]):
        return []
    if change["abstained"]:
        return [html.P(f"The model gives no estimate of change. {change['abstained']}")]
    odds = ", ".join(
        f"{_CLASSES[name]} {wording.percent(value)}"
        for name, value in change["probabilities"].items()
    )
    first, *rest = filter(None, (change["wording"], figures.in_points(change), odds.capitalize()))
    return [html.P([html.Strong(f"The model: {first}."), *(f" {text}." for text in rest)])]


PANEL = Panel("change", lambda *key: History(open_participant(*key), "changes"), draw)
