from datetime import date, timedelta

from django.db import models

from voxtrail.studies.models import Channel, InStudy, Visit

# No interview starts after the window, but a tablet may still hold answers to send.
GRACE = timedelta(days=7)


class PersonalLink(InStudy):
    """Lets whoever holds it take one visit, with no account. Only its digest is kept."""

    STUDY_ID = "visit__participant__study_id"
    CHANNELS = (Channel.BROWSER, Channel.ALEXA_RECORDED)

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="links")
    channel = models.CharField(max_length=20, choices=Channel)
    digest = models.CharField(max_length=64, unique=True)
    mailed = models.BooleanField(default=False)
    issued_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Personal link {self.pk}"

    @property
    def expires_on(self) -> date:
        """Its last day. It follows the visit if that is rescheduled."""
        return self.visit.closes_on + GRACE
