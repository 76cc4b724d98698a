"""Filters and pages."""

import re
from typing import Any

import django_filters
from django import forms
from django.db import models
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.pagination import Cursor, CursorPagination, PageNumberPagination
from rest_framework.request import Request

from voxtrail.api.bodies import LARGEST_ID
from voxtrail.studies.dates import validate_day


@extend_schema_field(OpenApiTypes.INT)
class ById(django_filters.Filter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=LARGEST_ID, **kwargs)


@extend_schema_field(OpenApiTypes.BOOL)
class ByTruth(django_filters.ChoiceFilter):
    """The usual filter takes any other word to mean both."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, choices=[("true", "true"), ("false", "false")], **kwargs)

    def filter(self, qs: models.QuerySet[Any], value: str) -> models.QuerySet[Any]:
        return super().filter(qs, value == "true") if value else qs


class ByDay(django_filters.DateFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, input_formats=["%Y-%m-%d"], validators=[validate_day], **kwargs)


def filters(rows: type[models.Model], *plain: str, **declared: django_filters.Filter) -> Any:
    """A filter set: `plain` fields match exactly, and the rest as they are declared."""
    meta = type("Meta", (), {"model": rows, "fields": plain})
    return type(f"{rows.__name__}Filters", (django_filters.FilterSet,), {"Meta": meta, **declared})


class Filters(DjangoFilterBackend):
    """A misspelt filter is an error, since to pass over it would return everyone's rows."""

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> Any:
        filterset = self.get_filterset_class(view, queryset)
        paging = [each["name"] for each in view.paginator.get_schema_operation_parameters(view)]
        known = [*(filterset.base_filters if filterset else ()), *paging]
        if unknown := request.query_params.keys() - known:
            raise ValidationError({min(unknown): f"The parameters are {', '.join(known)}."})
        return super().filter_queryset(request, queryset, view)


class _Sized:
    page_size: int | None = 100
    page_size_query_param: str | None = "page_size"
    max_page_size: int | None = 500
    page_size_query_description = f"From 1 to {max_page_size}. The default is {page_size}."


class Pages(_Sized, CursorPagination):
    """Counting and skipping rows for each page would make reading them all quadratic."""

    ordering = "pk"

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and not re.fullmatch("[0-9]{1,18}", str(cursor.position or 0)):
            raise NotFound(self.invalid_cursor_message)
        return cursor


class RankedPages(_Sized, PageNumberPagination):
    """For a list in an order of its own, with at most a few rows a person."""
