"""Which domains a person has fallen in."""

from math import sqrt

from .change import Comparison
from .scales import DOMAINS, Domain

# Two results share their baseline's luck, which is a third of the variance of each.
_SPREAD_OF_A_SUM = sqrt(2 * (1 + 1 / 3))


def falls(change: Comparison, before: Comparison | None) -> dict[Domain, float]:
    """The domains below their expected level, furthest first, with the strength of each as a z.

    One visit is a noisy guide, so a fall counts for more if the visit `before` showed it too.
    """
    found = {}
    for domain in DOMAINS:
        now = change.domains[domain.key].z
        earlier = before.domains[domain.key].z if before else None
        if now is not None and now < 0:
            found[domain] = min(now, (now + (earlier or 0)) / _SPREAD_OF_A_SUM)
    return dict(sorted(found.items(), key=lambda fall: fall[1]))
