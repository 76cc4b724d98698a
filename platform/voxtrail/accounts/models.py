from dataclasses import dataclass
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


@dataclass(frozen=True)
class Scope:
    """The part of its owner's rights that an API token carries."""

    name: str
    study_id: int
    permissions: frozenset[str]


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.lower(), **fields)
        user.set_password(password)
        user.save()
        return user


class User(AbstractBaseUser):
    """A member of staff. Participants have no account."""

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    # May create studies. Data is reached only through a role in a study.
    is_administrator = models.BooleanField(default=False)

    objects: ClassVar[UserManager] = UserManager()

    # Set, and never stored, while the user acts through a token. The gate enforces it.
    scope: Scope | None = None

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email
