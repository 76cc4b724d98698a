"""The reference that a study uses until it freezes its own. docs/change.md gives the sources."""

from functools import cache

import numpy as np

from .reference import Reference
from .scales import DOMAINS
from .session import ITEMS

# item: mean, standard deviation, retest reliability. Fluency follows the NACC norms for a woman
# of 72 with 16 years of education; the word list's reliabilities are CERAD's. The rest is assumed.
_FIGURES = {
    1: (3.8, 0.65, 0.25),
    2: (4.8, 1.5, 0.45),
    3: (6.6, 1.6, 0.50),
    4: (1.85, 0.45, 0.25),
    5: (2.0, 0.9, 0.45),
    6: (1.9, 0.9, 0.45),
    7: (4.2, 1.1, 0.45),
    8: (0.85, 0.35, 0.25),
    9: (1.5, 0.7, 0.30),
    10: (0.97, 0.2, 0.25),
    11: (3.2, 1.0, 0.40),
    12: (0.95, 0.25, 0.25),
    13: (1.8, 0.6, 0.25),
    14: (5.2, 2.1, 0.50),
    15: (9.0, 1.1, 0.35),
    16: (21.4, 5.24, 0.55),
    17: (15.1, 4.53, 0.60),
    18: (3.1, 0.9, 0.35),
}
_WORD_LIST = (2, 3, 14, 15)
_PRACTICE = (0.15, 0.2)  # in standard deviations; most of the gain comes at the second sitting


@cache
def borrowed_reference() -> Reference:
    means, deviations, reliabilities = np.array([_FIGURES[item] for item in ITEMS]).T
    related = [domain.items for domain in DOMAINS] + [_WORD_LIST]
    stable = _covariance(deviations * np.sqrt(reliabilities), related, within=0.8, between=0.5)
    # A bad day lowers every item a little, and a word never learnt is missed on all four items.
    noise = _covariance(
        deviations * np.sqrt(1 - reliabilities), [_WORD_LIST], within=0.35, between=0.1
    )
    return Reference(
        kind="borrowed",
        means=means.tolist(),
        stable=stable.round(6).tolist(),
        noise=noise.round(6).tolist(),
        practice=np.outer(_PRACTICE, deviations).round(6).tolist(),
    )


def _covariance(
    deviations: np.ndarray, groups: list[tuple[int, ...]], *, within: float, between: float
) -> np.ndarray:
    correlation = np.full((len(ITEMS), len(ITEMS)), between)
    for group in groups:
        members = np.isin(ITEMS, group)
        correlation[np.ix_(members, members)] = within
    np.fill_diagonal(correlation, 1)
    return correlation * np.outer(deviations, deviations)
