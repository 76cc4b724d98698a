"""Ways in that rest on a secret. Only the secret's digest is stored."""

from hashlib import sha256

from django.conf import settings
from django.db import models
from django.utils import timezone

from voxtrail.studies.models.base import InStudy
from voxtrail.studies.models.study import Study


def digest_of(secret: str) -> str:
    """A fast hash is enough: the secrets are long and random."""
    return sha256(secret.encode(errors="replace")).hexdigest()


class Grant(InStudy):
    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Invitation(Grant):
    """Roles in a study, waiting for someone to take them up. It goes when they do."""

    email = models.EmailField()
    roles = models.JSONField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class Token(Grant):
    """Lets a program use some of one person's permissions in one study."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    permissions = models.JSONField()
    last_used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name
