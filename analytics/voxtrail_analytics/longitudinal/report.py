"""An evaluation as one HTML file that needs no network."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from voxtrail_analytics.longitudinal import figures, sheets
from voxtrail_analytics.longitudinal.results import Evaluation, Result, Task

TASKS: tuple[Task, ...] = ("state", "change")
PLOTS = (figures.comparison, figures.roc, figures.calibration, figures.confusion)


def render_report(evaluation: Evaluation, paper: Sequence[Result] = (), *, source: str = "") -> str:
    sections: list[tuple[list[sheets.Sheet], list[Figure]]] = [
        (sheets.activation_sheets(evaluation), [])
    ]
    for task in TASKS:
        plots = [plot(evaluation, task) for plot in PLOTS] if evaluation.result(task) else []
        sections.append((list(sheets.task_sheets(evaluation, task)), plots))
    plots = [figures.subgroups(evaluation)] if evaluation.subgroups else []
    sections.append(([sheets.subgroup_sheet(evaluation)], plots))
    sections += [([sheet], []) for sheet in sheets.paper_sheets(paper)]

    environment = Environment(loader=PackageLoader(__package__, "templates"), autoescape=True)
    return environment.get_template("report.html").render(
        evaluation=evaluation, sections=sections, source=source, plotly=get_plotlyjs()
    )
