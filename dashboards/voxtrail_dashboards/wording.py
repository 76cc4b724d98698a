"""How results are put into words, the same on a page and in the report."""

from datetime import date
from typing import NamedTuple

from voxtrail.interviews.models import Alert
from voxtrail_analytics.battery.definition import Battery
from voxtrail_analytics.battery.scoring.session import USUAL_DELAY_MINUTES
from voxtrail_analytics.battery.scoring.types import Flag, Status
from voxtrail_analytics.longitudinal.reliable import DOMAINS, Outcome, Standing

MISSING = "\N{EN DASH}"
DOMAIN_TITLES = {domain.key: domain.title for domain in DOMAINS}


class Badge(NamedTuple):
    """Each tone has a symbol as well as a colour."""

    label: str
    tone: str  # worse, watch, steady, better or quiet


NO_SESSIONS = Badge("No sessions yet", "quiet")
STANDINGS: dict[str, Badge] = {
    Standing.DECLINED: Badge("Confirmed decline", "worse"),
    Standing.DROPPED: Badge("Sudden drop", "worse"),
    Standing.UNCONFIRMED: Badge("Lower, unconfirmed", "watch"),
    Standing.UNKNOWN: Badge("Not assessable", "quiet"),
    Standing.BASELINE: Badge("Baseline", "quiet"),
    Standing.STABLE: Badge("No reliable change", "steady"),
    Standing.IMPROVED: Badge("Improved", "better"),
}
OUTCOMES: dict[str, Badge] = {
    Outcome.DECLINE: Badge("Reliable decline", "worse"),
    Outcome.NO_CHANGE: Badge("No reliable change", "steady"),
    Outcome.IMPROVEMENT: Badge("Reliable improvement", "better"),
    Outcome.NOT_ASSESSABLE: Badge("Not assessable", "quiet"),
}
STATUSES: dict[str, str] = {
    Status.SCORED: "",
    Status.DONT_KNOW: "Did not know",
    Status.SKIPPED: "Skipped",
    Status.NO_INPUT: "Nothing heard",
    Status.UNPARSEABLE: "Not understood",
    Status.INTERRUPTED: "Not reached",
    Status.INVALID: "Not usable",
    Status.NEEDS_REVIEW: "Needs review",
}
FLAGS: dict[str, str] = {
    Flag.REPLAYED: "It was said to them a second time.",
    Flag.INCOMPLETE: "Not all of it was answered.",
    Flag.OVERRIDDEN: "A clinician gave this score.",
    Flag.SELF_CORRECTED: "They corrected themselves.",
    Flag.DATE_PARTS_NOT_GIVEN: "Part of the date was not given.",
    Flag.NEAR_MIDNIGHT: "It was just after midnight, so either date counts.",
    Flag.ZONES_DISAGREE: "The device is in another time zone, so its date counts too.",
    Flag.SCREEN_DEVICE: "The device has a screen, which may show the date.",
    Flag.TEEN_TY: "A number such as 13 may have been misheard as 30, or the reverse.",
    Flag.DELAY_OUT_OF_RANGE: "The delay was outside the usual {} to {} minutes.".format(
        *USUAL_DELAY_MINUTES
    ),
    Flag.ONE_LEARNING_TRIAL: "A trial of the list was missed.",
    Flag.ALL_YES: "They said yes to every word.",
    Flag.ALL_NO: "They said no to every word.",
    Flag.UNRECOGNISED_WORDS: "Some words are unknown to the scorer.",
    Flag.MASKED_WORDS: "The recogniser masked a word.",
}
FEATURE_SETS = {
    "timing": "Timing",
    "lexical": "Vocabulary",
    "egemaps": "Voice (eGeMAPS)",
    "compare": "Voice (ComParE)",
    "speech_embedding": "Speech embedding",
    "text_embedding": "Text embedding",
}
URGENT = {Alert.Kind.DISTRESS, Alert.Kind.SUDDEN_DROP, Alert.Kind.DECLINE}


def alert_badge(kind: str) -> Badge:
    return Badge(Alert.Kind(kind).label, "urgent" if kind in URGENT else "routine")


def signed(value: float | None, places: int = 1) -> str:
    if value is None:
        return MISSING
    text = f"{value:+.{places}f}"
    return text[1:] if float(text) == 0 else text.replace("-", "\N{MINUS SIGN}")


def percent(value: float | None) -> str:
    """Never 0% or 100%, which no model can know."""
    if value is None:
        return MISSING
    return "<1%" if value < 0.005 else ">99%" if value >= 0.995 else f"{value:.0%}"


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def points(value: float | None, maximum: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:g} of {maximum:g}" if maximum else f"{value:g}"


def readable(name: str) -> str:
    text = name.replace("_", " ")
    return text[:1].upper() + text[1:]


def item_of(feature: str) -> int | None:
    number = feature.removeprefix("item_")
    return int(number) if number.isdigit() else None


def feature_title(feature: str, battery: Battery) -> str:
    item = item_of(feature)
    return battery.item(item).title if item else readable(feature)
