"""What changed and how sure that is, in words for a clinician."""

from collections.abc import Mapping
from enum import StrEnum

from .alerts import SUDDEN_Z, titles, unanswered
from .change import Z_90
from .scales import Domain
from .session import Session


class Standing(StrEnum):
    """Where a person stands after a session, most in need of review first."""

    DECLINED = "declined"  # confirmed at two visits
    DROPPED = "dropped"  # far below the band, once
    UNCONFIRMED = "unconfirmed"  # below the band, once
    UNKNOWN = "unknown"  # too few answers
    BASELINE = "baseline"
    STABLE = "stable"
    IMPROVED = "improved"


_SENTENCES = {
    Standing.DECLINED: "Scores have fallen from baseline{where}, confirmed at two visits or more.",
    Standing.DROPPED: "Scores fell sharply at this visit{where}, far beyond retest variation.",
    Standing.UNCONFIRMED: (
        "Scores were lower than expected at this visit{where}; one stable result in twenty "
        "is this low, so it needs a second visit to confirm."
    ),
    Standing.UNKNOWN: "Too few answers have a score to say what changed.",
    Standing.BASELINE: "This session sets the baseline; change is measured from the next one.",
    Standing.STABLE: "No reliable change from baseline: the composite is within its expected band.",
    Standing.IMPROVED: "Scores were higher than expected, by more than practice usually explains.",
}


def summary(
    standing: Standing, session: Session, falls: Mapping[Domain, float], *, was_low: bool
) -> str:
    """One sentence, and more only where that one alone would falsely reassure."""
    clear = [domain for domain, z in falls.items() if z < -Z_90][:2]
    sharp = [domain for domain, z in falls.items() if z < SUDDEN_Z]
    sentences = [_SENTENCES[standing].format(where=f", most in {titles(clear)}" if clear else "")]
    if standing in (Standing.STABLE, Standing.IMPROVED) and sharp:
        sentences.append(f"But {titles(sharp)} fell sharply.")
    if standing in (Standing.UNKNOWN, Standing.BASELINE) and was_low:
        sentences.append("The last session that could be compared was lower than expected.")
    if standing != Standing.UNKNOWN and (gaps := unanswered(session)):
        sentences.append(f"This leaves out {titles(gaps)}, which went unanswered.")
    return " ".join(sentences)
