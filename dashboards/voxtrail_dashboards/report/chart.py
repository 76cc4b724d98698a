"""The trajectory, drawn as vectors so that a report needs no browser."""

from collections.abc import Sequence
from datetime import date
from math import ceil, floor

from reportlab.graphics.shapes import Circle, Drawing, Line, Polygon, PolyLine, Rect, String
from reportlab.lib.colors import Color, HexColor, white

from voxtrail.results.selectors import History
from voxtrail_analytics.longitudinal.reliable import COMPOSITE
from voxtrail_dashboards import series
from voxtrail_dashboards.figures import theme
from voxtrail_dashboards.report.style import BOLD, INK, LINE, MUTED, REGULAR, TONES, WIDTH
from voxtrail_dashboards.wording import day, signed

_LEFT, _TITLE, _AXIS = 28, 22, 26


class Chart:
    """Rows on one time axis, stacked from the bottom."""

    def __init__(self, history: History) -> None:
        self._first, self._last = series.span(history)
        self._bottom, self._height, self._low, self._high = _AXIS, 0, 0.0, 1.0
        self.drawing = Drawing(WIDTH, 0)
        self._time_axis(history)
        self._totals(history)
        self._estimates(history)
        self._composite(history)
        self.drawing.height = self._bottom + self._height

    def _time_axis(self, history: History) -> None:
        self.drawing.add(Line(_LEFT, 12, WIDTH, 12, strokeColor=MUTED, strokeWidth=0.5))
        for step in (1, 3, 5, 7, 9):
            on = self._first + (self._last - self._first) * step / 10
            self.drawing.add(Line(self._x(on), 9, self._x(on), 12, strokeWidth=0.5))
            self._write(self._x(on), 1, day(on), "middle")
        for event in series.events(history):
            self._write(self._x(event.on), 15, event.kind[0], "middle", BOLD)

    def _totals(self, history: History) -> None:
        totals = {row.assessed_on: t for row in history.labels if (t := row.moca_total) is not None}
        if not totals:
            return
        cutoff = history.participant.study.cutoff
        lowest = min(*totals.values(), cutoff) - 1
        self._row("MoCA total, with the cutoff", 44, lowest, 33, {cutoff: str(cutoff)})
        for on, total in totals.items():
            x, y = self._x(on), self._y(total)
            self.drawing.add(Rect(x - 2, y - 2, 4, 4, fillColor=INK, strokeColor=None))
            self._write(x, y + 4, str(total), "middle")

    def _estimates(self, history: History) -> None:
        given = [sitting for sitting in history.sittings if sitting.result.probability is not None]
        if not given:
            return
        title = "MCI probability from the history, with its 90% interval"
        self._row(title, 52, 0, 1, {0: "0%", 0.5: "50%", 1: "100%"})
        colour = HexColor(theme.PURPLE)
        for run in series.runs_of(given):
            days = [sitting.on for sitting in run]
            low, high, middle = (
                [(sitting.estimate or {})[key] for sitting in run]
                for key in ("low", "high", "probability")
            )
            self._band(days, low, high, HexColor("#f1e5ee"))
            self._line(days, middle, colour)
            for on, value in zip(days, middle, strict=True):
                self._mark(on, value, "steady", colour)

    def _composite(self, history: History) -> None:
        runs = series.levels(history.sittings, COMPOSITE.key)
        if not runs:
            return
        low, high = series.height(runs)
        ticks = range(ceil(low), floor(high) + 1, 1 + int(high - low) // 7)
        title = "Composite score, with the 90% band of expected change"
        self._row(title, 100, low, high, {tick: signed(tick, 0) for tick in ticks})
        for run in runs:
            if band := series.band_of(run):
                self._band(band.days, band.low, band.high, HexColor(theme.BAND))
            days = [level.sitting.on for level in run]
            self._line(days, [level.value for level in run], TONES["steady"])
            for level in run:
                tone = series.tone(level)
                self._mark(level.sitting.on, level.value, tone, TONES[tone])

    def _row(
        self, title: str, height: int, low: float, high: float, ticks: dict[float, str]
    ) -> None:
        self._bottom += self._height
        self._height, self._low, self._high = height + _TITLE + 4, low, high
        self._write(0, self._bottom + height + 7, title, "start", BOLD, 9)
        for value, name in ticks.items():
            y = self._y(value)
            self.drawing.add(Line(_LEFT, y, WIDTH, y, strokeColor=LINE, strokeWidth=0.3))
            self._write(_LEFT - 5, y - 2.5, name, "end")

    def _x(self, on: date) -> float:
        return _LEFT + (WIDTH - _LEFT) * ((on - self._first) / (self._last - self._first))

    def _y(self, value: float) -> float:
        share = (value - self._low) / (self._high - self._low)
        return self._bottom + share * (self._height - _TITLE - 4)

    def _points(self, days: Sequence[date], values: Sequence[float]) -> list[float]:
        pairs = zip(days, values, strict=True)
        return [place for on, value in pairs for place in (self._x(on), self._y(value))]

    def _band(self, days: list[date], low: list[float], high: list[float], colour: Color) -> None:
        outline = self._points(days + days[::-1], high + low[::-1])
        self.drawing.add(Polygon(outline, fillColor=colour, strokeColor=colour, strokeWidth=1.5))

    def _line(self, days: list[date], values: list[float], colour: Color) -> None:
        if len(days) > 1:
            self.drawing.add(PolyLine(self._points(days, values), strokeColor=colour))

    def _mark(self, on: date, value: float, tone: str, colour: Color) -> None:
        x, y = self._x(on), self._y(value)
        if up := {"worse": -4, "better": 4}.get(tone):
            corners = [x - 4, y - up * 0.7, x + 4, y - up * 0.7, x, y + up]
            self.drawing.add(Polygon(corners, fillColor=colour, strokeColor=None))
        else:
            fill = white if tone == "quiet" else colour
            self.drawing.add(Circle(x, y, 2.2, fillColor=fill, strokeColor=colour))

    def _write(
        self, x: float, y: float, words: str, anchor: str, font: str = REGULAR, size: float = 7.5
    ) -> None:
        colour = INK if font == BOLD else MUTED
        look = {"fontName": font, "fontSize": size, "fillColor": colour, "textAnchor": anchor}
        self.drawing.add(String(x, y, words, **look))
