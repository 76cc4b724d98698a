"""The report's type and tables."""

from importlib.resources import files
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph, Table

from voxtrail_dashboards.figures import theme

# PDF's own fonts stop at Western European letters, which would garble many a name.
REGULAR, BOLD = "SourceSansPro-Regular", "SourceSansPro-Semibold"
for _name in (REGULAR, BOLD):
    registerFont(TTFont(_name, str(files("font_source_sans_pro") / "files" / f"{_name}.ttf")))

INK, MUTED, LINE = HexColor(theme.INK), HexColor(theme.MUTED), HexColor("#d5dbe1")
TONES = {
    "worse": HexColor(theme.VERMILION),
    "watch": HexColor("#8a6100"),
    "steady": HexColor(theme.BLUE),
    "better": HexColor(theme.GREEN),
    "quiet": MUTED,
}
WIDTH = 510  # points: it fits on A4 and on US Letter


def text(words: str, size: float = 9, font: str = REGULAR, **style: Any) -> Paragraph:
    """ReportLab reads tags in any paragraph, so all of them are made here."""
    look = {"fontName": font, "fontSize": size, "leading": size * 1.28, "textColor": INK} | style
    return Paragraph(escape(words), ParagraphStyle("text", **look))


def heading(words: str) -> Paragraph:
    return text(words, 11, BOLD, spaceBefore=11, spaceAfter=3, keepWithNext=True)


def small(words: str) -> Paragraph:
    return text(words, 8, textColor=MUTED)


def table(rows: list[list[Any]], shares: list[int], *, numbers: range = range(0)) -> Table:
    """The first row is the head."""
    style = [
        ("FONT", (0, 0), (-1, -1), REGULAR, 9),
        ("FONT", (0, 0), (-1, 0), BOLD, 8),
        ("TEXTCOLOR", (0, 0), (-1, -1), INK),
        ("TEXTCOLOR", (0, 0), (-1, 0), MUTED),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, LINE),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (0, -1), 0),
        ("TOPPADDING", (0, 0), (-1, -1), 1.5),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 2.5),
        *(("ALIGN", (column, 0), (column, -1), "RIGHT") for column in numbers),
        *(("RIGHTPADDING", (column, 0), (column, -1), 16) for column in numbers),
    ]
    return Table(rows, [WIDTH * share / sum(shares) for share in shares], style=style)
