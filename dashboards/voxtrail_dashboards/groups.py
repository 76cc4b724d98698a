"""Group trajectories. They rest on every session of a study, so a worker keeps them ready."""

import json
from datetime import datetime, timedelta
from typing import Any

from django.core.cache import cache
from django.utils import timezone

from voxtrail.results.selectors import group_means
from voxtrail.studies.models import Study

EVERY = timedelta(minutes=2)


def trajectories(study: Study) -> tuple[list[dict[str, Any]], datetime]:
    """The means, and when they were taken. Without a worker, a page computes them itself."""
    stored = json.loads(cache.get(_key(study)) or refresh(study))
    return stored["means"], datetime.fromisoformat(stored["at"])


def refresh(study: Study) -> str:
    stored = json.dumps({"means": group_means(study), "at": timezone.now().isoformat()})
    cache.set(_key(study), stored, 5 * EVERY.total_seconds())
    return stored


def _key(study: Study) -> str:
    return f"dashboard.groups.1.{study.pk}"
