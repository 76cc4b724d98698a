from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from voxtrail_analytics.errors import InputError

RECENT = 30  # imports or exports in a list


def posted(request: HttpRequest) -> tuple[Any, ...]:
    """A form's first arguments."""
    return (request.POST, request.FILES) if request.method == "POST" else ()


@contextmanager
def refusals(to: forms.BaseForm | HttpRequest) -> Iterator[None]:
    """What a service refuses goes on the form or, for a lone button, on the next page."""
    try:
        yield
    except (InputError, ValidationError) as error:
        text = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
        if isinstance(to, HttpRequest):
            messages.error(to, text)
        else:
            to.add_error(None, text)
