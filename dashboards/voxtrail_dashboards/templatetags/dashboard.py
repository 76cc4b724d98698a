from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from voxtrail.interviews.models import Alert, Session
from voxtrail.results.models import ModelVersion
from voxtrail_dashboards import wording

register = template.Library()

for _filter in (wording.signed, wording.percent, wording.day, wording.readable):
    register.filter(_filter)


@register.filter
def noted(flags: list[str]) -> str:
    return " ".join(wording.FLAGS[flag] for flag in flags)


@register.filter
def mark(badge: wording.Badge) -> SafeString:
    return format_html('<span class="mark {}">{}</span>', badge.tone, badge.label)


@register.filter
def standing(key: str) -> SafeString:
    return mark(wording.STANDINGS[key])


@register.filter
def alert_kind(kind: str) -> SafeString:
    return mark(wording.alert_badge(kind))


@register.filter
def plainly(value: Any) -> str:
    """A measure or a condition, whatever its type."""
    if value is None:
        return wording.MISSING
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        return ", ".join(map(plainly, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


@register.filter
def conditions(session: Session) -> list[tuple[str, Any]]:
    """Without the counts of turns, which the answers themselves show."""
    known = session.conditions.items()
    return [(wording.readable(key), value) for key, value in known if not key.endswith("_turns")]


@register.filter
def gaps(scores: dict[int, float | None]) -> int:
    return sum(score is None for score in scores.values())


@register.filter
def raised(alert: Alert) -> str:
    return wording.day(alert.participant.local_date(alert.raised_at))


@register.filter
def uncounted(session: Session) -> str:
    """Why a session has no result."""
    if session.voided_at:
        return f"Set aside: {session.void_reason.rstrip('.')}"
    if session.practice:
        return "Practice, which is never scored"
    return "Not yet scored" if session.finished_at else "Under way"


@register.filter
def inputs(version: ModelVersion) -> str:
    return ", ".join(["Scores", *(wording.FEATURE_SETS[name] for name in version.feature_sets)])


@register.filter
def interval(figure: dict[str, float] | None) -> str:
    if not figure:
        return wording.MISSING
    value, low, high = (f"{figure[key]:.2f}" for key in ("value", "low", "high"))
    return format_html("{}<small>{} to {}</small>", value, low, high)
