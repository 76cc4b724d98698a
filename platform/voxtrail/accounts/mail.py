"""Plain-text mail to staff and participants."""

from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string


def is_delivered() -> bool:
    """False while no mail server is named, and mail only collects in a folder or a log."""
    return settings.EMAIL_BACKEND.split(".")[-2] not in {"filebased", "console", "dummy"}


def send(template: str, to: list[str], *, connection: Any = None, **context: Any) -> None:
    """The template's first line is the subject."""
    text = render_to_string(template, {"site_url": settings.SITE_URL, **context})
    subject, _, body = text.strip().partition("\n")
    send_mail(" ".join(subject.split()), body.strip() + "\n", None, to, connection=connection)
