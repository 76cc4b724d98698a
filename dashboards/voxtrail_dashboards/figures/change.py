"""Every pair of one person's sessions, as two matrices of the same shape."""

from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import Any, NamedTuple

from voxtrail.results.selectors import Sitting
from voxtrail_analytics.longitudinal.reliable import Outcome
from voxtrail_dashboards.figures import theme
from voxtrail_dashboards.figures.theme import Figure, tip
from voxtrail_dashboards.wording import OUTCOMES, readable, signed

Pair = dict[str, Any]  # an entry of `Result.changes`
_ARROWS = {
    Outcome.DECLINE: "\u25bc",
    Outcome.IMPROVEMENT: "\u25b2",
    "decline": "\u25bc",
    "improved": "\u25b2",
}
_ROOMY = 8


class Cell(NamedTuple):
    shade: float
    arrow: str
    text: str
    lines: tuple[str, ...]


def reliable_cell(pair: Pair) -> Cell:
    change = pair["reliable"]["composite"]
    words = OUTCOMES[change["outcome"]].label
    if change["z"] is None:
        return Cell(0, "\u00b7", "n/a", (words, change["reason"]))
    z, arrow = signed(change["z"]), _ARROWS.get(change["outcome"], "")
    # Change within the band is drawn faint, so that only reliable change catches the eye.
    return Cell(change["z"] * (1 if arrow else 0.3), arrow, f"{arrow} {z}", (f"{words}, z = {z}",))


def model_cell(pair: Pair) -> Cell:
    change = pair["model"]
    if not change or not change["outcome"]:
        return Cell(0, "\u00b7", "n/a", ("No estimate", (change and change["abstained"]) or ""))
    arrow = _ARROWS.get(change["outcome"], "")
    words = change["wording"].removesuffix(" the cutoff")
    if arrow:  # which says the direction, and so leaves room in the cell
        words = words.removesuffix(" below").removesuffix(" above")
    text = "<br>".join(wrap(f"{words}\N{NO-BREAK SPACE}{arrow}".strip(), 8))
    sign = {"decline": -1, "improved": 1}.get(change["outcome"], 0)
    shade = 4 * sign * change["probabilities"][change["outcome"]]
    return Cell(shade, arrow, text, (readable(change["wording"]), in_points(change)))


def in_points(change: dict[str, Any]) -> str:
    if change["points"] is None:
        return ""
    points, low, high = (signed(change[key]) for key in ("points", "low", "high"))
    return f"{points} MoCA points (90% interval {low} to {high})"


def matrix(
    sittings: Sequence[Sitting], cell: Callable[[Pair], Cell], chosen: tuple[Sitting, Sitting]
) -> Figure:
    """Earlier sessions down the side, later ones across. A click chooses the pair."""
    down, across = sittings[:-1], sittings[1:]
    roomy = len(across) <= _ROOMY
    row_of = {sitting.id: row for row, sitting in enumerate(down)}
    grids: dict[str, list[list[Any]]] = {
        name: [[None if name == "z" else ""] * len(across) for _ in down]
        for name in ("z", "text", "hovertext", "customdata")
    }
    for column, later in enumerate(across):
        for pair in later.result.changes:
            if (row := row_of.get(pair["earlier"])) is not None:
                found = cell(pair)
                grids["z"][row][column] = found.shade
                grids["text"][row][column] = found.text.strip() if roomy else found.arrow
                title = f"{down[row].title} to {later.title}"
                grids["hovertext"][row][column] = tip(title, *found.lines)
                grids["customdata"][row][column] = f"?earlier={down[row].id}&later={later.id}"
    trace = grids | theme.heat(4, gap=3 if roomy else 1)
    trace |= {
        "type": "heatmap",
        "texttemplate": "%{text}",
        "textfont": {"color": theme.INK, "size": 12 if roomy else 9},
        "hoverinfo": "text",
        "hoverongaps": False,
    }
    row, column = row_of[chosen[0].id], [sitting.id for sitting in across].index(chosen[1].id)
    corners = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    return theme.figure(
        [trace],
        min(50 * len(down), 460) + 66,
        margin={"l": 84, "r": 2, "t": 64, "b": 2},
        xaxis=theme.session_axis(across, side="top", title={"text": "To", "standoff": 6}),
        yaxis=theme.session_axis(
            down, range=[len(down) - 0.5, -0.5], title={"text": "From", "standoff": 6}
        ),
        shapes=[{"type": "rect", "line": {"color": theme.INK, "width": 2}} | corners],
    )
