"""A model's evaluation, beside the baselines. It holds nothing about any one person."""

from typing import TYPE_CHECKING, Any, NamedTuple

from dash import html
from django.http import HttpRequest, QueryDict

from voxtrail.results.models import ModelVersion
from voxtrail.studies import gate
from voxtrail.studies.roles import Permission
from voxtrail_dashboards.figures import theme
from voxtrail_dashboards.panels import parts
from voxtrail_dashboards.panels.base import Children, Panel
from voxtrail_dashboards.wording import MISSING

if TYPE_CHECKING:
    from voxtrail_analytics.longitudinal.results import Figure, Result

_COMPARED = ("balanced_accuracy", "macro_f1", "auc", "recall_below", "recall_above")


class Trial(NamedTuple):
    title: str
    evaluation: dict[str, Any]
    activation: dict[str, Any]


def trials(version: ModelVersion) -> dict[str, Trial]:
    """Each test that a version has had, the one that says most about this study first."""
    found = {}
    if version.local:
        found["local"] = Trial("On this study's labels", **version.local)
    title = "In the study that trained it" if version.external else "Main model"
    found["main"] = Trial(title, version.evaluation, version.activation)
    if (voice := getattr(version, "voice", None)) and voice.evaluation:
        found["voice"] = Trial("Voice model (OVBM)", voice.evaluation, voice.activation)
    return {key: trial for key, trial in found.items() if trial.evaluation}


def tests(version: ModelVersion) -> dict[str, Any]:
    """Every verdict on a version, by title."""
    from voxtrail_analytics.longitudinal.activation import change_tests
    from voxtrail_analytics.longitudinal.results import Evaluation

    if not (held := trials(version)):
        return {}
    found = {
        "Activation test" + f" \u00b7 {trial.title}" * (len(held) > 1): trial.activation
        for trial in held.values()
    }
    return found | change_tests(Evaluation.model_validate(version.evaluation))


def open_version(request: HttpRequest, pk: object) -> ModelVersion:
    rows = ModelVersion.objects.select_related("study", "voice").defer(
        "artifact", "voice__artifact"
    )
    return gate.fetch(request.user, Permission.MANAGE_MODELS, rows, pk=pk)


def draw(request: HttpRequest, version: ModelVersion, query: QueryDict) -> Children:
    # These bring in pandas, which no other page needs.
    from voxtrail_analytics.longitudinal import figures
    from voxtrail_analytics.longitudinal.results import FIGURES, Evaluation, Task

    if not (held := trials(version)):
        return []
    trial = held.get(query.get("trial", "")) or next(iter(held.values()))
    evaluation = Evaluation.model_validate(trial.evaluation)
    task: Task = "change" if query.get("task") == "change" else "state"
    if not (results := evaluation.of(task)):
        why = "Either too few people had two labelled sessions, or this model judges state only."
        return [html.Div(parts.empty("No figures for change", why), className="card")]
    names = [name for name in _COMPARED if any(name in result.figures for result in results)]
    heads = ["Method", *(f"#{FIGURES[name]}" for name in names)]
    table = parts.table("Methods", heads, [_row(result, names) for result in results])
    drawn = [figures.comparison, figures.roc, figures.calibration, figures.confusion]
    plots = [_plot(plot.__name__, plot(evaluation, task)) for plot in drawn]
    lead = f"{evaluation.design} Intervals are 95%, bootstrapped by person."
    cards = [parts.card("Figures", table, lead=lead), parts.columns(*plots)]
    if task == "state" and evaluation.subgroups:
        cards.append(_plot("subgroups", figures.subgroups(evaluation)))
    return cards


def _row(result: "Result", names: list[str]) -> html.Tr:
    cells = [_figure(result.figures.get(name)) for name in names]
    ours = "ours" if result.method == "default" else None
    return html.Tr([html.Th(result.title, scope="row"), *cells], className=ours)


def _figure(found: "Figure | None") -> html.Td:
    if found is None:
        return parts.number(MISSING)
    return parts.number([f"{found.value:.2f}", html.Small(f"{found.low:.2f} to {found.high:.2f}")])


def _plot(name: str, plot: Any) -> html.Section:
    """One of the report's plots, with its title moved to the card."""
    figure = plot.update_xaxes(fixedrange=True).update_yaxes(fixedrange=True).to_plotly_json()
    layout = figure["layout"]
    title = layout.pop("title")["text"]
    layout |= {"font": {"family": theme.FONT, "color": theme.MUTED}, "dragmode": False}
    layout["margin"]["t"] = 8
    return parts.card(title, parts.chart(name, figure, title))


PANEL = Panel("evaluation", open_version, draw)
