"""Reading what a request sends. The rules of the study itself stand in the services."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db.models import BigIntegerField, QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from pydantic_core import from_json
from rest_framework import parsers, serializers
from rest_framework.exceptions import ParseError

from voxtrail.accounts.limits import MAX_JSON_DEPTH
from voxtrail.studies import gate
from voxtrail.studies.dates import validate_day
from voxtrail.studies.roles import Permission
from voxtrail_analytics.escapes import spells_nul

LARGEST_ID = BigIntegerField.MAX_BIGINT
_TOO_DEEP = f"The JSON is nested too deeply: the limit is {MAX_JSON_DEPTH} levels."


class JSONParser(parsers.JSONParser):
    """Refuses what JSON can spell and no database can store."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            data = super().parse(*args, **kwargs)
            text = json.dumps(data, ensure_ascii=False, allow_nan=False)
            text.encode()
        except RecursionError:
            raise ParseError(_TOO_DEEP) from None
        except ValueError:
            raise ParseError("The JSON holds an infinite number or half a character.") from None
        try:
            from_json(text)  # all that it can still refuse is depth
        except ValueError:
            raise ParseError(_TOO_DEEP) from None
        if spells_nul(text):
            raise ParseError("Text may not hold a NUL character.")
        return data


class Body(serializers.Serializer):
    """A misspelt field is an error, since to pass over it would lose what was sent."""

    def to_internal_value(self, data: Any) -> Any:
        writable = [name for name, field in self.fields.items() if not field.read_only]
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - writable)):
            message = f"This cannot be set here. The fields are {', '.join(writable)}."
            raise serializers.ValidationError(dict.fromkeys(unknown[:10], message))
        return super().to_internal_value(data)


class Row(Body, serializers.ModelSerializer):
    """A model's fields. Uniqueness is left to the services, which word it better."""

    def get_validators(self) -> list[Any]:
        return []


@extend_schema_field(OpenApiTypes.INT)
class Id(serializers.PrimaryKeyRelatedField):
    """A row of the token's study. Any other is answered as one that does not exist."""

    def __init__(self, rows: QuerySet[Any], **kwargs: Any) -> None:
        number = serializers.IntegerField(min_value=0, max_value=LARGEST_ID)
        super().__init__(queryset=rows, pk_field=number, **kwargs)

    def get_queryset(self) -> QuerySet[Any]:
        rows: Any = super().get_queryset()
        return gate.visible(self.context["request"].user, Permission.VIEW_STUDY, rows)


class Day(serializers.DateField):
    default_validators = [validate_day]


class Moment(serializers.DateTimeField):
    """To assume a time zone could move a session to another day, and so change its score."""

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.tzinfo is None:
            raise serializers.ValidationError("Give the offset, as in 2026-03-05T10:00-05:00.")
        validate_day(value.date())
        return super().enforce_timezone(value)


class Reason(Body):
    reason = serializers.CharField(
        max_length=500, help_text="Kept in the audit trail, so name no participant in it."
    )
