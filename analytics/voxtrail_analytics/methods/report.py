"""A comparison as text, as JSON, and as a page with its plot."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from voxtrail_analytics.longitudinal.figures import COLOURS, GREY, forest
from voxtrail_analytics.longitudinal.panel import CHANGES
from voxtrail_analytics.longitudinal.results import FIGURES, NOTICE, SIMULATED
from voxtrail_analytics.longitudinal.sheets import Sheet
from voxtrail_analytics.methods.comparison import Comparison
from voxtrail_analytics.methods.published import CAVEAT, Published, published
from voxtrail_analytics.methods.registry import CONTROLS
from voxtrail_analytics.methods.runs import Outcome

_TITLES = {"accuracy": "Accuracy", **FIGURES}
_RANKING = ("accuracy", "balanced_accuracy", "macro_f1", "auc")
_INTERVALS = "Brackets: 95% intervals, bootstrapped by person."
_TESTS = (
    "Against: the lead in balanced accuracy, and p from a paired permutation test by person, "
    "Holm-adjusted over all pairs of rows."
)


def as_text(comparison: Comparison) -> str:
    parts = [_notice(comparison), _design(comparison), _sheet(comparison), *_notes(comparison)]
    return "\n\n".join(map(str, parts))


def as_json(comparison: Comparison) -> dict[str, Any]:
    """One method's figures at the top level; several methods' under `results`."""
    first, corpus = comparison.outcomes[0], comparison.corpus
    head = {
        "notice": _notice(comparison),
        "simulated": corpus.simulated,
        "folds": len(set(first.repeats[0].fold)),
        "repeats": len(first.repeats),
        "seed": first.run.design.seed,
        "notes": _notes(comparison),
    }
    results = [_result(comparison, outcome) for outcome in comparison.outcomes]
    if len(results) == 1:
        return results[0] | head | {"predictions": _predictions(comparison, first)}
    tests = [
        {"method": first, "against": second, "lead": lead, "p": p}
        for (first, second), (lead, p) in comparison.tests.items()
    ]
    return head | {"results": results, "tests": tests}


def as_page(comparison: Comparison) -> str:
    environment = Environment(loader=PackageLoader(__package__, "templates"), autoescape=True)
    return environment.get_template("comparison.html").render(
        notice=_notice(comparison),
        design=_design(comparison),
        sheet=_sheet(comparison),
        notes=_notes(comparison),
        plot=plot(comparison).to_html(include_plotlyjs=False, full_html=False),
        plotly=get_plotlyjs(),
    )


def plot(comparison: Comparison) -> go.Figure:
    outcomes = comparison.outcomes
    figure = forest(
        go.Figure(),
        {each.run.title: each.result.figures["accuracy"] for each in outcomes},
        [GREY if each.run.name in CONTROLS else COLOURS["default"] for each in outcomes],
    )
    rows = [
        (trace.y[0], theirs)
        for trace, each in zip(figure.data, outcomes, strict=True)
        if (theirs := _published(each))
    ]
    figure.update_traces(showlegend=False).add_scatter(
        x=[theirs.accuracy for _, theirs in rows],
        y=[title for title, _ in rows],
        text=[theirs.data for _, theirs in rows],
        mode="markers",
        marker={"symbol": "diamond-open", "size": 11, "color": "#d55e00", "line_width": 2},
        name="The paper's own figure, on its own data (not reproduced)",
        showlegend=True,
    )
    simulated = " (simulated data)" * comparison.corpus.simulated
    return figure.update_layout(
        template="plotly_white",
        xaxis_title=f"Accuracy, with 95% interval{simulated}. Controls are grey.",
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        margin={"t": 40, "r": 20},
    )


def _sheet(comparison: Comparison) -> Sheet:
    rivals = dict.fromkeys(filter(None, (comparison.best(control=c) for c in (True, False))))
    rows = {}
    for outcome in comparison.outcomes:
        row = {_TITLES[name]: str(outcome.result.figures.get(name, "")) for name in _RANKING}
        for rival in rivals if comparison.tests else ():
            test = comparison.tests.get((outcome.run.title, rival.run.title))
            row[f"Against {rival.run.title}"] = _lead(*test) if test else ""
        theirs = _published(outcome)
        row["Paper's own accuracy"] = f"{theirs.accuracy:.2f} ({theirs.data})" if theirs else ""
        rows[outcome.run.title] = row
    note = "\n".join([_INTERVALS, *[_TESTS] * bool(comparison.tests), CAVEAT])
    return Sheet("", pd.DataFrame.from_dict(rows, orient="index"), note)


def _lead(lead: float, p: float) -> str:
    return f"{lead:+z.2f}, " + ("p<0.001" if p < 0.001 else f"p={p:.3f}")


def _published(outcome: Outcome) -> Published | None:
    return published(outcome.run.name, outcome.run.design.task, outcome.run.settings)


def _classes(comparison: Comparison) -> tuple[str, ...]:
    return CHANGES if comparison.outcomes[0].result.task == "change" else comparison.corpus.classes


def _notice(comparison: Comparison) -> str:
    return f"{NOTICE} {SIMULATED}" if comparison.corpus.simulated else NOTICE


def _design(comparison: Comparison) -> str:
    result, repeats = comparison.outcomes[0].result, comparison.outcomes[0].repeats
    counts = zip(_classes(comparison), result.confusion, strict=True)
    sizes = ", ".join(f"{round(sum(row)):,} {name}" for name, row in counts)
    what = "pairs of visits" if result.task == "change" else "samples"
    mean = f", mean of {len(repeats)} repeats" * (len(repeats) > 1)
    return (
        f"{result.people:,} people and {result.rows:,} {what} ({sizes}); "
        f"{len(set(repeats[0].fold))} folds by person{mean}. "
        f"Counted as impaired: {comparison.corpus.classes[1]}."
    )


def _notes(comparison: Comparison) -> list[str]:
    titles: dict[str, list[str]] = {}
    for outcome in comparison.outcomes:
        for note in outcome.run.context.notes:
            titles.setdefault(note, []).append(outcome.run.title)
    own = (f"{', '.join(who)}: {note}" for note, who in titles.items())
    return [*comparison.corpus.notes, *own]


def _result(comparison: Comparison, outcome: Outcome) -> dict[str, Any]:
    theirs = _published(outcome)
    return outcome.result.flat() | {
        "classes": _classes(comparison),
        "settings": outcome.run.settings,
        "published": theirs and theirs._asdict() | {"caveat": CAVEAT},
    }


def _predictions(comparison: Comparison, outcome: Outcome) -> list[dict[str, Any]]:
    """Of the last repeat, which is the one whose details are kept."""
    held, classes = outcome.repeats[-1], _classes(comparison)
    return [
        {
            "id": sample.id,
            "person": sample.person,
            "fold": int(held.fold[row]),
            "class": classes[label],
            "answer": classes[held.guesses.chosen[row]],
            "probabilities": held.probabilities[row].tolist(),
            **outcome.run.context.details.get(sample.id, {}),
        }
        for row, (sample, label) in enumerate(zip(held.samples, held.truth, strict=True))
    ]
