"""What every resource shares: the gate, the limits, the audit trail and the marks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, ClassVar, Literal

from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.db.models import F, QuerySet
from django.http import HttpResponseBase
from django.utils.cache import add_never_cache_headers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from voxtrail.accounts.limits import MAX_BODY_BYTES, MEGABYTE, stated_length
from voxtrail.api.errors import LengthRequired, TooLarge
from voxtrail.studies import audit, gate
from voxtrail.studies.models import Participant, Study
from voxtrail.studies.roles import Permission

NOTICE = "Research use only. Not a diagnosis."
# The router knows these by name. Each has its usual status.
_ROUTED = {"create": 201, "partial_update": 200, "destroy": 204}


@dataclass(frozen=True)
class Operation:
    """What a handler takes, needs and gives. Both the view and the schema are made from it."""

    body: type[Serializer] | None = None
    status: int = 200
    returns: type[Serializer] | Literal["file"] | None = None  # None: the resource's own
    needs: Sequence[Permission] = ()  # in place of the resource's own
    files_mb: int = 0  # if set, the body is a form with files, of at most this size
    costly: bool = False


def operation(
    body: type[Serializer] | None = None, *, method: str = "post", detail: bool = True, **rest: Any
) -> Callable[[Callable[..., Any]], Any]:
    """Routes a method that takes its row, if it has one, and the body's validated fields.

    The response is what the method returns or, if that is None, the row as it now stands.
    """

    def decorate(serve: Callable[..., Any]) -> Any:
        name = serve.__name__
        described = replace(Operation(body, _ROUTED.get(name, 200)), **rest)

        @wraps(serve)
        def handler(view: "Resource", request: Request, **_: Any) -> HttpResponseBase:
            rows = [view.get_object()] if detail and name != "create" else []
            given = {}
            if body:
                context, partial = view.get_serializer_context(), request.method == "PATCH"
                sent = body(data=request.data, context=context, partial=partial)
                sent.is_valid(raise_exception=True)
                given = sent.validated_data
            return view.respond(serve(view, *rows, **given) or next(iter(rows), None))

        handler.operation = described  # type: ignore[attr-defined]
        if name in _ROUTED:
            return handler
        route: Any = action
        return route([method], detail=detail, url_path=name.replace("_", "-"))(handler)

    return decorate


class Resource(GenericViewSet):
    needs: ClassVar[Permission]  # for anything
    changing: ClassVar[Permission | None] = None  # as well, for anything but reading
    viewed: ClassVar[str] = ""  # the audit action for reading these rows, if they are personal
    lookup_value_regex = "[0-9]{1,18}"

    @property
    def by(self) -> Any:
        """The token's owner, with its scope."""
        return self.request.user

    @cached_property
    def study(self) -> Study:
        return Study.objects.get(pk=self.by.scope.study_id)

    @cached_property
    def held(self) -> set[Permission]:
        return gate.permissions(self.by, self.study.pk)

    @property
    def operation(self) -> Operation:
        return getattr(getattr(self, self.action or "", None), "operation", Operation())

    def required(self, method: str | None) -> Sequence[Permission]:
        also = [self.changing] if self.changing and method not in ("GET", "HEAD") else []
        return self.operation.needs or [self.needs, *also]

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Each operation has one type, so `Accept: audio/*` must not get a recording refused."""
        return super().perform_content_negotiation(request, force=True)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if lacking := [each for each in self.required(request.method) if each not in self.held]:
            raise PermissionDenied(f"This needs the permission {' and '.join(lacking)}.")
        # By the header, so that nothing is read or stored of a body that is too large.
        if (length := stated_length(request)) is None:
            raise LengthRequired
        if length > (limit := self.operation.files_mb * MEGABYTE or MAX_BODY_BYTES):
            raise TooLarge(f"The request is over {limit // MEGABYTE:,} MB.")
        if self.operation.files_mb:
            request.parsers = [MultiPartParser()]
            request._request.upload_handlers = [TemporaryFileUploadHandler()]

    def get_queryset(self) -> QuerySet[Any]:
        """The study's rows. Whether the token may have them was settled in `initial`."""
        rows = gate.visible(self.by, Permission.VIEW_STUDY, super().get_queryset())
        if self.viewed:
            rows = rows.annotate(owner=F(rows.model.STUDY_ID.removesuffix("study_id") + "pk"))
        return rows if rows.query.order_by else rows.order_by("pk")

    def get_object(self) -> Any:
        return gate.fetch(self.by, Permission.VIEW_STUDY, self.get_queryset(), pk=self.kwargs["pk"])

    def show(self, rows: Sequence[Any]) -> list[Any]:
        if self.viewed and self.operation.status != 201:
            owners = sorted({row.owner for row in rows})
            people = (Participant(pk=pk, study_id=self.study.pk) for pk in owners)
            audit.record_each(self.by, self.viewed, people)
        return list(self.get_serializer(rows, many=True).data)

    def reread(self, row: Any) -> Any:
        return self.get_queryset().get(pk=row.pk)

    def respond(self, result: Any) -> HttpResponseBase:
        returns, status = self.operation.returns, self.operation.status
        if status == 204:
            return Response(status=status)
        if returns == "file":
            return result
        data = returns(result).data if returns else self.show([self.reread(result)])[0]
        return Response(data, status)

    def retrieve(self, request: Request, **_: Any) -> Response:
        return Response(self.show([self.get_object()])[0])

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response = super().finalize_response(request, response, *args, **kwargs)
        add_never_cache_headers(response)
        response["Voxtrail-Notice"] = NOTICE
        if response.status_code < 400:
            response["Voxtrail-Simulated"] = str(self.study.simulated).lower()
            if getattr(response, "data", None) is not None:
                response.data = {
                    "notice": NOTICE,
                    "simulated": self.study.simulated,
                } | response.data
        return response


class Collection(Resource):
    def list(self, request: Request, **_: Any) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        return self.get_paginated_response(self.show(page or []))


class Single(Resource):
    """Something that a study has one of, and so has no id in its path."""

    def get_object(self) -> Any:
        return self.study

    def reread(self, row: Any) -> Any:
        return self.get_object()
