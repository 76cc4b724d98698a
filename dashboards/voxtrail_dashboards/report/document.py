"""What the report says. Long histories are cut to their latest entries, to keep to two pages."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from textwrap import shorten

from django.utils import timezone
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, SimpleDocTemplate, Spacer, Table

from voxtrail.interviews.models import Alert
from voxtrail.results.selectors import History, Sitting
from voxtrail_analytics.longitudinal.reliable import COMPOSITE, DOMAINS
from voxtrail_dashboards import series, trust, wording
from voxtrail_dashboards.report import style
from voxtrail_dashboards.report.chart import Chart
from voxtrail_dashboards.report.style import BOLD, TONES, heading, small, table, text
from voxtrail_dashboards.verdict import Verdict, verdict_on
from voxtrail_dashboards.wording import day, percent, signed

PAGE = (595, 792)  # as wide as A4 and as tall as US Letter, so that it prints unscaled on both
NOTICE = "Research use only. Not a diagnosis. Not validated for clinical decisions."
MOST_SESSIONS, MOST_ALERTS, MOST_EVENTS = 12, 5, 4


def participant_report(history: History, name: str, facts: str, *, current: bool) -> bytes:
    participant = history.participant
    story: list[Flowable] = [
        text(f"{participant.code}   {name}", 19, BOLD),
        text(" \N{MIDDLE DOT} ".join(filter(None, [participant.study.name, facts]))),
        Spacer(0, 10),
    ]
    if not current:
        story.append(text("Some results were not yet computed when this was made.", font=BOLD))
    if verdict := verdict_on(history):
        story += [
            *_verdict(verdict),
            Spacer(0, 4),
            Chart(history).drawing,
            Spacer(0, 4),
            _key(history),
        ]
        story += [*_domains(verdict.sitting), *_sessions(history)]
    else:
        story.append(text("No session has been scored yet.", 13, BOLD))
    story += [*_alerts(history), *_events(history)]
    if verdict:
        story += [Spacer(0, 10), _sources(history, verdict.sitting)]

    pdf, side = BytesIO(), (PAGE[0] - style.WIDTH) / 2 - 6  # a frame pads by 6
    margins = {"leftMargin": side, "rightMargin": side, "topMargin": 40, "bottomMargin": 42}
    title = f"Voxtrail report: {participant.code}"
    document = SimpleDocTemplate(pdf, pagesize=PAGE, title=title, author="Voxtrail", **margins)
    frame = partial(_frame, history)
    document.build(story, onFirstPage=frame, onLaterPages=frame)
    return pdf.getvalue()


def _frame(history: History, canvas: Canvas, document: SimpleDocTemplate) -> None:
    left, right = (PAGE[0] - style.WIDTH) / 2, (PAGE[0] + style.WIDTH) / 2
    canvas.setFont(BOLD, 8)
    canvas.drawString(left, 26, NOTICE)
    if history.participant.study.simulated:
        canvas.setFillColor(TONES["worse"])
        canvas.drawRightString(right, PAGE[1] - 32, "Simulated data: this person does not exist.")
    canvas.setFont(style.REGULAR, 8)
    canvas.setFillColor(style.MUTED)
    canvas.drawString(left, PAGE[1] - 32, f"Voxtrail report, {day(timezone.localdate())}")
    canvas.drawRightString(right, 26, f"{history.participant.code}, page {document.page}")


def _verdict(verdict: Verdict) -> Iterator[Flowable]:
    colour = TONES[verdict.badge.tone]
    said = [
        text(f"{verdict.badge.label}: {verdict.sitting.title}", font=BOLD, textColor=colour),
        text(verdict.sentence, 12.5, BOLD),
    ]
    if verdict.reasons:
        fell = "; ".join(f"{each.title}, {each.was} to {each.now}" for each in verdict.reasons)
        said.append(small(f"Fell most from baseline: {fell}."))
    figures = [[small(f.name), text(f.value, 15, BOLD), small(f.note)] for f in verdict.figures]
    look = [
        ("LINEBEFORE", (0, 0), (0, 0), 3, colour),
        ("LINEBEFORE", (1, 0), (-1, 0), 0.4, style.LINE),
        ("LEFTPADDING", (0, 0), (-1, 0), 8),
        ("RIGHTPADDING", (1, 0), (-1, 0), 0),
        ("VALIGN", (0, 0), (-1, 0), "MIDDLE"),
    ]
    yield Table([[said, *figures]], [style.WIDTH - 254, 88, 104, 62], style=look)


def _key(history: History) -> Flowable:
    kinds = sorted({event.kind for event in series.events(history)})
    letters = "".join(f" {kind[0]}: {kind.lower()}." for kind in kinds)
    return small(f"A triangle is reliable change, and an open circle starts a baseline.{letters}")


def _domains(latest: Sitting) -> Iterator[Flowable]:
    rows: list[list[object]] = [["Scale", "Score", "Expected", "z", "Against baseline"]]
    for scale in (COMPOSITE, *DOMAINS):
        level = series.level_of(latest, scale.key)
        if level is None:
            rows.append([scale.title, "", "", "", "Missing"])
            continue
        band = " to ".join(map(signed, level.band)) if level.band else wording.MISSING
        outcome = _badge(wording.OUTCOMES[level.change.outcome])
        rows.append([scale.title, signed(level.value), band, signed(level.change.z), outcome])
    yield heading(f"Domains on {day(latest.on)}, in standard deviations of stable people")
    yield table(rows, [5, 3, 4, 3, 6], numbers=range(1, 4))


def _sessions(history: History) -> Iterator[Flowable]:
    rows: list[list[object]] = [
        ["Session", "Composite", "z", "MCI prob.", "Missing", "Against baseline", "Channel"]
    ]
    for sitting in history.sittings[::-1][:MOST_SESSIONS]:
        rows.append(
            [
                sitting.title,
                signed(sitting.result.composite),
                signed(sitting.assessment.change.composite.z),
                percent(sitting.result.probability),
                sum(score is None for score in sitting.scores.values()),
                _badge(wording.STANDINGS[sitting.assessment.standing]),
                sitting.session.get_channel_display(),
            ]
        )
    yield _listing("Sessions", MOST_SESSIONS, len(history.sittings))
    yield table(rows, [10, 6, 4, 6, 5, 10, 10], numbers=range(1, 5))


def _alerts(history: History) -> Iterator[Flowable]:
    participant = history.participant
    closed = participant.alerts.filter(status=Alert.Status.CLOSED).select_related("closed_by")
    alerts = [*history.alerts, *closed.order_by("-raised_at")]
    rows: list[list[object]] = [["Raised", "Alert", "Status"]]
    for alert in alerts[:MOST_ALERTS]:
        status = alert.get_status_display()
        if alert.closed_at:
            status += f" on {day(alert.closed_at.date())} by {alert.closed_by}"
        raised = day(participant.local_date(alert.raised_at))
        rows.append([raised, text(_cut(f"{alert}. {alert.message}")), text(_cut(status, 60))])
    if alerts:
        yield _listing("Alerts, open ones first", MOST_ALERTS, len(alerts))
        yield table(rows, [3, 14, 7])


def _events(history: History) -> Iterator[Flowable]:
    if events := series.events(history)[::-1]:
        rows = [[day(each.on), each.kind, text(_cut(each.text))] for each in events[:MOST_EVENTS]]
        yield _listing("Notes and events", MOST_EVENTS, len(events))
        yield table([["Date", "Kind", ""], *rows], [3, 4, 17])


def _sources(history: History, latest: Sitting) -> Flowable:
    result, cutoff = latest.result, history.participant.study.cutoff
    model = "No model gave an estimate."
    if history.model:
        record = f"{trust.record_on_state(history.model)} {trust.caution(history.model)}"
        model = f"MCI probability is the chance of a MoCA total under {cutoff}. {record}"
    return small(
        "z is the change from baseline in standard errors, after allowing for practice; nine in "
        f"ten stable results lie within \N{PLUS-MINUS SIGN}1.6. {latest.assessment.source}. "
        f"{model} Result {result.pk}, Voxtrail {result.code_version}."
    )


def _listing(title: str, most: int, count: int) -> Flowable:
    return heading(f"{title} ({most} of {count})" if count > most else title)


def _badge(badge: wording.Badge) -> Flowable:
    if badge.tone in ("steady", "quiet"):
        return text(badge.label)
    return text(badge.label, font=BOLD, textColor=TONES[badge.tone])


def _cut(words: str, most: int = 160) -> str:
    return shorten(words, most, placeholder=" \N{HORIZONTAL ELLIPSIS}")
