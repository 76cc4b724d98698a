"""The cohort: who needs review, a page at a time."""

from typing import Any

from dash import html
from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import F, QuerySet
from django.http import HttpRequest, QueryDict
from django.urls import reverse

from voxtrail.results.models import Summary
from voxtrail.results.selectors import cohort_lines
from voxtrail.studies import gate
from voxtrail.studies.models import Study
from voxtrail.studies.roles import Permission
from voxtrail_analytics.longitudinal.reliable import Standing
from voxtrail_dashboards import groups, wording
from voxtrail_dashboards.figures import cohort as figures
from voxtrail_dashboards.figures import theme
from voxtrail_dashboards.panels import parts
from voxtrail_dashboards.panels.base import Children, Panel, open_study
from voxtrail_dashboards.wording import MISSING, NO_SESSIONS, STANDINGS

PAGE_SIZE = 15
FEWEST_IN_A_MEAN = 5
# What each choice of status keeps. The tiles above the table count the same.
STATUSES: dict[str, tuple[str, tuple[str, ...]]] = {
    "declined": ("Declined", (Standing.DECLINED, Standing.DROPPED)),
    "unconfirmed": ("Lower, unconfirmed", (Standing.UNCONFIRMED,)),
    "stable": ("Stable or improved", (Standing.STABLE, Standing.IMPROVED)),
    "unknown": ("Not yet known", (Standing.BASELINE, Standing.UNKNOWN, "")),
}
ORDERS: dict[str, tuple[str, Any]] = {
    "": ("Need for review", F("need").desc()),
    "change": ("Largest fall", F("change_z").asc(nulls_last=True)),
    "probability": ("MCI probability", F("probability").desc(nulls_last=True)),
    "recent": ("Latest session", F("last_session_at").desc(nulls_last=True)),
    "code": ("Code", F("participant__code").asc()),
}
_COLOURS = {"worse": theme.VERMILION, "watch": "#9a6a00", "better": theme.GREEN}


class Filters(forms.Form):
    search = forms.CharField(
        required=False,
        max_length=100,
        # A name must not reach the address bar, and from there a history or a proxy's log.
        widget=forms.SearchInput({"placeholder": "Code or name", "data-private": True}),
    )
    status = forms.ChoiceField(
        required=False, choices=[("", "Any"), *((key, name) for key, (name, _) in STATUSES.items())]
    )
    only = forms.ChoiceField(
        label="Show",
        required=False,
        choices=[("", "Everyone"), ("alerts", "With open alerts"), ("gaps", "With missing items")],
    )
    cohort = forms.ChoiceField(required=False)
    order = forms.ChoiceField(
        label="Sort by", required=False, choices=[(key, name) for key, (name, _) in ORDERS.items()]
    )

    def __init__(self, study: Study, query: QueryDict) -> None:
        super().__init__(query)
        if cohorts := list(study.cohorts.order_by("name").values_list("pk", "name")):
            self.fields["cohort"].choices = [("", "All"), *cohorts]  # type: ignore[attr-defined]
        else:
            del self.fields["cohort"]

    def lines(self, study: Study, *, by_name: bool) -> QuerySet[Summary]:
        """A filter that is not valid is left out, so that an old link still opens."""
        self.is_valid()
        chosen = self.cleaned_data
        lines = cohort_lines(study, chosen.get("search", ""), by_name=by_name)
        if status := chosen.get("status"):
            lines = lines.filter(standing__in=STATUSES[status][1])
        if cohort := chosen.get("cohort"):
            lines = lines.filter(participant__cohort=cohort)
        if chosen.get("only") == "alerts":
            lines = lines.filter(alerts__0__isnull=False)
        if chosen.get("only") == "gaps":
            lines = lines.filter(missing_items__gt=0)
        return lines.order_by(ORDERS[chosen.get("order", "")][1], "participant")


def draw(request: HttpRequest, study: Study, query: QueryDict) -> Children:
    named = Permission.VIEW_IDENTITY in gate.permissions(request.user, study.pk)
    lines = Filters(study, query).lines(study, by_name=named)
    lines = lines.select_related("participant__identity")
    page = Paginator(lines, PAGE_SIZE).get_page(query.get("page"))
    if not page:
        nobody = parts.empty("Nobody matches", "Try fewer words, or clear a filter.")
        return [html.Div(nobody, className="card", role="status")]
    estimated = any(line.probability is not None for line in page)
    heads = ["Participant", "Latest change", "Composite", "#z"]
    heads += ["#MCI prob."] * estimated + ["Open alerts", "Last session"]
    rows = [_row(line, named=named, estimated=estimated) for line in page]
    table = parts.table("Participants", heads, rows, "cohort")
    return [html.Div([table, _pager(page)], className="card")]


def group_card(study: Study) -> Children:
    means, at = groups.trajectories(study)
    means = [row for row in means if row["people"] >= FEWEST_IN_A_MEAN]
    if not means:
        lead = f"They appear once {FEWEST_IN_A_MEAN} people of a cohort have had the same visit."
        return [parts.card("Group trajectories", lead=lead)]
    lead = (
        f"The mean composite and its 95% interval, at visits with {FEWEST_IN_A_MEAN} people or "
        f"more. Practice raises it, and so does dropout of those who decline. As of {at:%H:%M} UTC."
    )
    chart = parts.chart("groups", figures.group_trajectories(means), "Mean composite by visit")
    return [parts.card("Group trajectories", chart, lead=lead)]


def _row(line: Summary, *, named: bool, estimated: bool) -> html.Tr:
    person, standing = line.participant, STANDINGS.get(line.standing, NO_SESSIONS)
    who = [html.A(person.code, href=reverse("dashboard:participant", args=[person.pk]))]
    remarks = (person.identity.full_name if named else "", person.get_exit_reason_display())
    change = [parts.badge(standing)]
    if standing.tone in ("worse", "watch") and line.leading:
        change += _under(f"Most in {wording.DOMAIN_TITLES[line.leading].lower()}")
    alerts = [parts.badge(wording.alert_badge(kind)) for kind in line.alerts[:1]]
    if line.alerted_at:
        more = f" (+{len(line.alerts) - 1})" if line.alerts[1:] else ""
        alerts += _under(wording.day(person.local_date(line.alerted_at)) + more)
    return html.Tr(
        [
            html.Th(who + _under(" \u00b7 ".join(filter(None, remarks))), scope="row"),
            html.Td(change),
            html.Td(_sparkline(line, standing)),
            parts.number(wording.signed(line.change_z)),
            *([parts.number(wording.percent(line.probability))] if estimated else []),
            html.Td(alerts),
            html.Td(_last_session(line)),
        ]
    )


def _sparkline(line: Summary, standing: wording.Badge) -> html.Img | None:
    known = [value for value in line.sparkline if value is not None]
    if not known:
        return None
    return html.Img(
        src=figures.sparkline(line.sparkline, _COLOURS.get(standing.tone, theme.BLUE)),
        alt=f"From {wording.signed(known[0])} to {wording.signed(known[-1])}",
        width=figures.SPARK_WIDTH,
        height=figures.SPARK_HEIGHT,
    )


def _last_session(line: Summary) -> Children:
    if line.last_session_at is None:
        return [MISSING]
    gaps = line.missing_items
    quality = f"{gaps} item{'s' * (gaps > 1)} missing" if gaps else "Complete"
    return [
        wording.day(line.participant.local_date(line.last_session_at)),
        html.Small(quality, className="gaps" if gaps else None),
    ]


def _under(text: str) -> Children:
    return [html.Small(text)] if text else []


def _pager(page: Page[Summary]) -> html.Nav:
    turns = [("Previous", page.number - 1), ("Next", page.number + 1)]
    buttons = [
        html.A(name, href=f"?page={number}", className="button small", **{"data-turn": name})
        for name, number in turns
        if number in page.paginator.page_range
    ]
    place = f"{page.start_index():,}\u2013{page.end_index():,} of {page.paginator.count:,}"
    return html.Nav(
        [html.Span(place, role="status"), html.Span(buttons, className="actions")],
        className="pager",
        **{"aria-label": "Pages"},
    )


PANEL = Panel("cohort", open_study, draw)
