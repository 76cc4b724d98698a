"""The OpenAPI schema, made from the same descriptions that the views run on."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from rest_framework.parsers import MultiPartParser

_TEXT = {"type": "string"}
_MARKS = {
    "type": "object",
    "required": ["notice", "simulated"],
    "properties": {
        "notice": _TEXT,
        "simulated": {"type": "boolean", "description": "Whether the study's people are made up."},
    },
}
_REFUSAL = {
    "type": "object",
    "required": ["detail", "fields"],
    "properties": {
        "detail": _TEXT,
        "fields": {"type": "object", "additionalProperties": {"type": "array", "items": _TEXT}},
    },
}


class Bearer(OpenApiAuthenticationExtension):
    target_class = "voxtrail.api.access.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    view: Any

    def get_description(self) -> str:  # type: ignore[override]
        needs = " and ".join(f"`{each}`" for each in self.view.required(self.method))
        limit = self.view.operation.files_mb
        size = f" At most {limit:,} MB." if limit else ""
        return f"{super().get_description()}\n\nNeeds {needs}.{size}".strip()

    def get_request_serializer(self) -> Any:
        return self.view.operation.body

    def get_response_serializers(self) -> Any:
        operation = self.view.operation
        if operation.status == 204:
            return {204: None}
        if operation.returns == "file":
            return {(200, "*/*"): OpenApiTypes.BINARY}
        return {operation.status: operation.returns or self.view.serializer_class}

    def map_parsers(self) -> list[Any]:
        files = self.view.operation.files_mb
        return [MultiPartParser.media_type] if files else super().map_parsers()


def finish(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Adds what holds for every request and response."""
    schemas = result["components"]["schemas"]
    for name, component in schemas.items():
        if name.endswith("Request"):
            component["additionalProperties"] = False
        for field in component.get("properties", {}).values():
            for each in (field, field.get("items", {})):
                each.pop("x-spec-enum-id", None)
    schemas |= {"Marks": _MARKS, "Refusal": _REFUSAL}
    refused = {
        "description": "Refused, with the reason.",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}},
    }
    for path in result["paths"].values():
        for operation in path.values():
            for response in operation["responses"].values():
                if body := response.get("content", {}).get("application/json"):
                    marks = {"$ref": "#/components/schemas/Marks"}
                    body["schema"] = {"allOf": [marks, body["schema"]]}
            operation["responses"]["4XX"] = refused
    return result


@cache
def document() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator

    return SchemaGenerator().get_schema(public=True)


@login_not_required
@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    """Public, since it is the same in every installation."""
    return JsonResponse(document())
