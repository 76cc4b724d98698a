"""Imports, exports and freezes."""

from typing import Any

from django.core.files import File
from django.db.models import QuerySet
from django.http import FileResponse
from rest_framework import serializers

from voxtrail.accounts.limits import MAX_UPLOAD_BYTES, MEGABYTE
from voxtrail.api.base import Collection, operation
from voxtrail.api.bodies import Body, Id, Row
from voxtrail.api.lists import filters
from voxtrail.exchange.exports import services as exports
from voxtrail.exchange.imports import services as imports
from voxtrail.exchange.imports.rights import kinds_open_to
from voxtrail.exchange.models import Export, Freeze, Import
from voxtrail.exchange.reading.types import Options
from voxtrail.studies.roles import Permission


class ImportSerializer(Row):
    counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="Rows to `add`, to `change`, and the `same`."
    )
    preview = serializers.DictField(
        help_text="Until it is done: the first `rows`, `problems` by row and column, "
        "`questions`, and the `mapping` from fields to headers."
    )

    class Meta:
        model = Import
        fields = ["id", "kind", "status", "created_at", "counts", "preview"]


class ImportFiles(Body):
    kind = serializers.ChoiceField(Import.Kind.values)
    files = serializers.ListField(child=serializers.FileField(), min_length=1)


class ImportOptions(Body):
    columns = serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="Field to header."
    )
    day_first = serializers.DictField(
        child=serializers.BooleanField(), required=False, help_text="By field, for its dates."
    )
    values = serializers.DictField(
        child=serializers.DictField(child=serializers.CharField()),
        required=False,
        help_text="By field, what each code in its column stands for.",
    )
    code = serializers.CharField(required=False, help_text="For CHAT files that do not say.")
    date = serializers.CharField(required=False)
    form = serializers.CharField(required=False)
    speaker = serializers.CharField(required=False)
    item = serializers.IntegerField(required=False, min_value=1, max_value=1000)


class Imports(Collection):
    """Upload, read the preview, answer its questions, confirm. One problem stops it all.

    A roster also needs `manage_participants`, labels `enter_labels`, and sessions `add_sessions`.
    """

    queryset = Import.objects.all()
    serializer_class = ImportSerializer
    filterset_class = filters(Import, "kind", "status")
    needs = Permission.VIEW_IDENTITY  # a preview shows the files as they are

    def get_queryset(self) -> QuerySet[Import]:
        if getattr(self, "swagger_fake_view", False):
            return Import.objects.none()
        return super().get_queryset().filter(kind__in=kinds_open_to(self.by, self.study.pk))

    def get_object(self) -> Import:
        return imports.fetch_import(self.by, self.kwargs["pk"])

    @operation(ImportFiles, files_mb=MAX_UPLOAD_BYTES // MEGABYTE)
    def create(self, kind: str, files: list[File]) -> Import:
        """Checks the files and changes nothing. A large upload stays `checking` for a while."""
        return imports.start_import(by=self.by, study=self.study, kind=kind, uploads=files)

    @operation(ImportOptions)
    def revise(self, row: Import, **options: Any) -> None:
        """Checks the files again with these options, which replace any earlier ones."""
        imports.revise_import(by=self.by, row=row, options=Options(**options))

    @operation()
    def confirm(self, row: Import) -> None:
        """A worker carries it out. Read it again until it is no longer `running`."""
        imports.confirm_import(by=self.by, row=row)

    @operation()
    def destroy(self, row: Import) -> None:
        """Cancels it, and deletes its files."""
        imports.cancel_import(by=self.by, row=row)


class ExportSerializer(Row):
    extras = serializers.ListField(
        child=serializers.ChoiceField(Export.Extra.values),
        required=False,
        help_text="What can identify someone. Needs `export_identifiable`, as REDCap and CHAT do.",
    )
    freeze = Id(Freeze.objects.all(), required=False, allow_null=True)
    counts = serializers.DictField(child=serializers.IntegerField(), read_only=True)

    class Meta:
        model = Export
        read_only_fields = ["created_at", "status", "problem", "size"]
        fields = ["id", "format", "extras", "freeze", "internal", *read_only_fields, "counts"]
        extra_kwargs = {"internal": {"help_text": "Adds those who did not agree to sharing."}}


class Exports(Collection):
    """Datasets, de-identified unless extras are asked for."""

    queryset = Export.objects.all()
    serializer_class = ExportSerializer
    filterset_class = filters(Export, "format", "status")
    needs = Permission.EXPORT

    def get_queryset(self) -> QuerySet[Export]:
        if getattr(self, "swagger_fake_view", False):
            return Export.objects.none()
        return exports.visible_exports(self.by, self.study).order_by("pk")

    def get_object(self) -> Export:
        return exports.fetch_export(self.by, self.kwargs["pk"])

    @operation(ExportSerializer, costly=True)
    def create(self, **fields: Any) -> Export:
        """A worker makes it. Read it again until its status is `ready` or `failed`."""
        export = exports.describe_export(by=self.by, study=self.study, **fields)
        return exports.request_export(by=self.by, export=export)

    @operation(method="get", returns="file")
    def download(self, export: Export) -> FileResponse:
        """A .zip file."""
        file = exports.open_export(by=self.by, export=export)
        return FileResponse(file, as_attachment=True, filename=export.filename)

    @operation()
    def destroy(self, export: Export) -> None:
        exports.delete_export(by=self.by, export=export)


class FreezeSerializer(Row):
    ready = serializers.BooleanField(read_only=True)

    class Meta:
        model = Freeze
        fields = ["id", "name", "created_at", "ready"]


class Freezes(Collection):
    """The data as they were once. A freeze exports identically later, erasures aside."""

    queryset = Freeze.objects.all()
    serializer_class = FreezeSerializer
    needs = Permission.EXPORT

    @operation(FreezeSerializer, costly=True)
    def create(self, name: str) -> Freeze:
        return exports.create_freeze(by=self.by, study=self.study, name=name)
