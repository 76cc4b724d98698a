"""Reliable change: has this person changed by more than retesting explains? Needs no model."""

from .alerts import Alert, AlertKind
from .assessment import Assessment, assess
from .borrowed import borrowed_reference
from .change import Change, Comparison, Outcome, Pair, all_pairs, reliable_change
from .freezing import freeze_reference
from .reference import Reference
from .scales import COMPOSITE, DOMAINS, Composite, Domain, composite_score, domain_scores
from .session import Session, foreign_items
from .wording import Standing

__all__ = [
    "COMPOSITE",
    "DOMAINS",
    "Alert",
    "AlertKind",
    "Assessment",
    "Change",
    "Comparison",
    "Composite",
    "Domain",
    "Outcome",
    "Pair",
    "Reference",
    "Session",
    "Standing",
    "all_pairs",
    "assess",
    "borrowed_reference",
    "composite_score",
    "domain_scores",
    "foreign_items",
    "freeze_reference",
    "reliable_change",
]
