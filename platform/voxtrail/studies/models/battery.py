from functools import lru_cache
from hashlib import sha256

from django.db import models

from voxtrail_analytics.battery.definition import Battery, parse_battery


class BatteryVersion(models.Model):
    """A battery file exactly as it was, so that old sessions can always be scored again."""

    digest = models.CharField(max_length=64, primary_key=True)
    name = models.CharField(max_length=200)
    version = models.CharField(max_length=40)
    source = models.TextField()

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @classmethod
    def store(cls, source: str) -> "BatteryVersion":
        battery = parse_battery(source)
        return cls.objects.get_or_create(
            digest=sha256(source.encode()).hexdigest(),
            defaults={"name": battery.name, "version": battery.version, "source": source},
        )[0]

    @staticmethod
    @lru_cache(maxsize=32)
    def load(digest: str) -> Battery:
        """The parsed battery for a `battery_id`. The key is the content, so it is never stale."""
        return parse_battery(BatteryVersion.objects.get(pk=digest).source)
