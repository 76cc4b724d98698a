"""Sessions that sit exactly where a reference expects them, except as a test moves them."""

from datetime import UTC, datetime, timedelta

import numpy as np

from voxtrail_analytics.longitudinal.reliable import COMPOSITE, Session, borrowed_reference
from voxtrail_analytics.longitudinal.reliable.scales import weights
from voxtrail_analytics.longitudinal.reliable.session import ITEMS

REFERENCE = borrowed_reference()
START = datetime(2026, 1, 5, tzinfo=UTC)


def sitting(visit, errors=0.0, *, points=None, without=(), **fields):
    """Visit 1, 2, ..., moved by that many of the composite's standard errors of change."""
    arrays = REFERENCE.arrays
    weight = weights(COMPOSITE, frozenset(ITEMS), arrays)
    step = np.sqrt(np.diag(arrays.total)) * (weight > 0)
    step *= np.sqrt(2 * weight @ arrays.noise @ weight) / (weight @ step)
    scores = arrays.means + arrays.advantage(visit - 1, None) + errors * step
    measures = {
        f"item_{item:02}": None if item in without else score + (points or {}).get(item, 0)
        for item, score in zip(ITEMS, scores.tolist(), strict=True)
    }
    fields = {"at": START + timedelta(days=91 * (visit - 1)), "channel": "alexa", **fields}
    return Session(id=visit, measures=measures, **fields)


def course(*errors):
    return [sitting(visit, each) for visit, each in enumerate(errors, 1)]
