"""Calls to Amazon's own API. Alexa waits about eight seconds for a reply, so each is brief, and
the interview goes on without any that fails."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import requests

from voxtrail.studies.models.participant import time_zones
from voxtrail_skills.alexa.envelope import Envelope

logger = logging.getLogger(__name__)

AMAZON_ENDPOINTS = frozenset(
    f"https://api.{region}amazonalexa.com" for region in ("", "eu.", "fe.")
)
TIMEOUT_SECONDS = 1.5


class NotPermitted(Exception):
    """The account's owner has not allowed this."""


@dataclass(frozen=True)
class AmazonApi:
    envelope: Envelope
    # The request names the host that gets its token. Only these are ever called.
    endpoints: Collection[str]

    def time_zone(self) -> str:
        """The device's IANA zone, or nothing if it is unset or cannot be had."""
        device = quote(self.envelope.device_id, safe="")
        with suppress(NotPermitted):
            zone = self._call("GET", f"/v2/devices/{device}/settings/System.timeZone")
            if isinstance(zone, str) and zone in time_zones():
                return zone
        return ""

    def create_reminder(self, words: str, *, local_time: datetime, zone: str) -> str:
        """A one-off reminder's id, or nothing on failure. With no `zone` it is the device's."""
        trigger = {"type": "SCHEDULED_ABSOLUTE", "scheduledTime": f"{local_time:%Y-%m-%dT%H:%M:%S}"}
        content = [{"locale": self.envelope.locale, "text": words}]
        created = self._call(
            "POST",
            "/v1/alerts/reminders",
            {
                "requestTime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}",
                "trigger": trigger | ({"timeZoneId": zone} if zone else {}),
                "alertInfo": {"spokenInfo": {"content": content}},
                "pushNotification": {"status": "ENABLED"},
            },
        )
        return str(created.get("alertToken", "")) if isinstance(created, dict) else ""

    def delete_reminder(self, reminder: str) -> bool:
        """Whether it is gone, or beyond our reach for good."""
        try:
            path = f"/v1/alerts/reminders/{quote(reminder, safe='')}"
            return self._call("DELETE", path) is not None
        except NotPermitted:
            return True

    def _call(self, method: str, path: str, body: Any = None) -> Any:
        """The reply's JSON, {} if there was none to give, or None on failure."""
        if self.envelope.api_endpoint not in self.endpoints:
            return None
        try:
            reply = requests.request(
                method,
                self.envelope.api_endpoint + path,
                json=body,
                headers={"Authorization": f"Bearer {self.envelope.api_token}"},
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
            )
            if reply.status_code in (401, 403):
                raise NotPermitted
            if reply.status_code != 404:
                reply.raise_for_status()
            return reply.json() if reply.ok and reply.content else {}
        except requests.RequestException as error:
            # The error's text holds the address, and so the device's id.
            logger.warning("A %s to Amazon failed: %s", method, type(error).__name__)
            return None
