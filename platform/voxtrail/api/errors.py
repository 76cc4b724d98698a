"""Every refusal has one shape: a sentence, and what is wrong with each field."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django
from django.db import IntegrityError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

from voxtrail.accounts.limits import CHUNKED
from voxtrail_analytics.errors import InputError

_NO_FIELD = {"non_field_errors", django.NON_FIELD_ERRORS}


class LengthRequired(exceptions.APIException):
    status_code = 411
    default_detail = CHUNKED


class TooLarge(exceptions.APIException):
    status_code = 413


class Conflict(exceptions.APIException):
    status_code = 409
    default_detail = "Someone else changed the same records meanwhile. Try again."


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    error = _translated(error)
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        found = list(_leaves(error.detail))
        fields: dict[str, list[str]] = {}
        for path, message in found:
            if path:
                fields.setdefault(path, []).append(message)
        detail = " ".join(f"{path}: {message}" if path else message for path, message in found)
        response.data = {"detail": detail, "fields": fields}
    return response


def _translated(error: Exception) -> Exception:
    match error:
        case django.ValidationError():
            return exceptions.ValidationError(as_serializer_error(error))
        case InputError() | django.TooManyFilesSent() | django.TooManyFieldsSent():
            return exceptions.ValidationError(str(error))
        case django.RequestDataTooBig():
            return TooLarge("A field of this form is too large. Send it as a file.")
        case exceptions.UnsupportedMediaType():
            hint = "Send application/json or, where there are files, multipart/form-data."
            return exceptions.UnsupportedMediaType("", f"{error} {hint}")
        case IntegrityError():
            return Conflict()
        case Http404():
            return exceptions.NotFound("The study has no such record.")
        case django.PermissionDenied():
            return exceptions.PermissionDenied("This token lacks a permission that this needs.")
    return error


def _leaves(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each message, under a path such as `transcripts.2.item`."""
    if isinstance(detail, dict):
        for key, value in detail.items():
            yield from _leaves(value, path if key in _NO_FIELD else (*path, str(key)))
    elif isinstance(detail, list):
        for index, value in enumerate(detail):
            yield from _leaves(value, path if isinstance(value, str) else (*path, str(index)))
    else:
        yield ".".join(path), str(detail)
