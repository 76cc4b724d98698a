from django.db import models

from voxtrail.interviews.models.session import Answer, Session
from voxtrail.studies.models import InStudy


class Recording(InStudy):
    """The sound of an answer, or of one of its parts, as it was sent."""

    STUDY_ID = "answer__session__participant__study_id"

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="recordings")
    part = models.PositiveSmallIntegerField(null=True, blank=True)  # None: the whole answer
    file = models.FileField(upload_to="recordings/", db_index=True)
    content_type = models.CharField(max_length=40)
    sha256 = models.CharField(max_length=64)
    seconds = models.FloatField()
    # Stretches that are no part of the answer, such as Alexa's voice: each a start and an end.
    exclude = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["part", "pk"]

    def __str__(self) -> str:
        return f"Recording {self.pk}"


class MissingSound(InStudy):
    """Sound that a session should have, and does not: it is on its way, or it was lost."""

    STUDY_ID = "session__participant__study_id"

    session = models.ForeignKey(Session, models.CASCADE, related_name="missing_sounds")
    # The name under which a page will send it. Blank if no page will.
    key = models.CharField(max_length=36, blank=True)
    # Both None: everything that the recorder beside an Echo heard, until it has been cut.
    item = models.PositiveSmallIntegerField(null=True)
    part = models.PositiveSmallIntegerField(null=True)
    awaited = models.BooleanField(default=True)  # the session is not scored meanwhile

    def __str__(self) -> str:
        return f"Missing sound {self.pk}"


class Piece(InStudy):
    """A few seconds from the recorder beside an Echo. A take's pieces, in order, are one file."""

    STUDY_ID = "session__participant__study_id"

    session = models.ForeignKey(Session, models.CASCADE, related_name="pieces")
    # Both by the server's clock. A take is known by its start; a reload begins another.
    take = models.DateTimeField()
    ends_at = models.DateTimeField()
    number = models.PositiveIntegerField()  # from 0
    file = models.FileField(upload_to="pieces/", db_index=True)

    class Meta:
        ordering = ["take", "number"]
        constraints = [
            models.UniqueConstraint(fields=["session", "take", "number"], name="piece_once")
        ]

    def __str__(self) -> str:
        return f"Piece {self.pk}"
