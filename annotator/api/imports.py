from dataclasses import asdict, fields
from typing import Any, get_args

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.jobs import JobSerializer
from annotator.formats.options import ReadOptions, Split
from annotator.formats.reading import FORMATS
from annotator.models import Import
from annotator.services import imports, undoing
from annotator.services.import_previews import preview_import
from annotator.views.downloads import left_out_response

IMPORT_FORMATS = list(FORMATS)


def _names() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False)


class ReadOptionsSerializer(serializers.Serializer):
    """What is left out is chosen automatically."""

    format = serializers.ChoiceField(IMPORT_FORMATS, required=False)
    encoding = serializers.CharField(required=False)
    text_columns = _names()
    label_column = serializers.CharField(required=False, allow_blank=True)
    label_columns = _names()
    id_column = serializers.CharField(required=False, allow_blank=True)
    ignored_columns = _names()
    header_line = serializers.IntegerField(required=False, min_value=0)
    sheet = serializers.CharField(required=False)
    split = serializers.ChoiceField(get_args(Split), required=False)
    label_separator = serializers.CharField(required=False, trim_whitespace=False)
    tag_names = _names()
    ocr_language = serializers.CharField(required=False)
    folder_labels = serializers.BooleanField(required=False, allow_null=True)
    offsets = serializers.ChoiceField(["code-points", "utf-16"], required=False)
    empty_is_answer = serializers.BooleanField(required=False, allow_null=True)
    labels_are_random = serializers.BooleanField(
        required=False, allow_null=True, help_text="Then they may score the model."
    )
    is_test_set = serializers.BooleanField(
        required=False, allow_null=True, help_text="It scores, and never trains."
    )


class UploadSerializer(ReadOptionsSerializer):
    file = serializers.ListField(child=serializers.FileField(), min_length=1)
    draft = serializers.BooleanField(default=False, help_text="Wait, for a preview.")


class ImportSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)
    state = serializers.SerializerMethodField()
    files = serializers.SerializerMethodField()

    class Meta:
        model = Import
        fields = ["id", "files", "state", "published", "item_count", "report", "job"]

    def get_state(self, origin: Import) -> str:
        """draft, importing, imported, failed, undoing or undone."""
        return imports.state_of(origin)

    def get_files(self, origin: Import) -> list[str]:
        return [stored["name"] for stored in origin.files]


class PreviewSerializer(serializers.Serializer):
    choices = serializers.DictField()
    notes = _names()
    records = serializers.ListField(child=serializers.DictField())
    left_out = _names()
    refusal = serializers.CharField(help_text="Why the file cannot be read, if so.")


def _options(body: dict[str, Any], earlier: dict[str, Any]) -> ReadOptions:
    names = {field.name for field in fields(ReadOptions)}
    given = {k: v for k, v in body.items() if k in names and v is not None}
    return ReadOptions(**earlier | given)


class ImportList(ProjectEndpoint):
    serializer_class = ImportSerializer

    @extend_schema(responses=ImportSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's imports."""
        return self.show_page(self.project.imports.all())

    @extend_schema(request=UploadSerializer, responses={202: ImportSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Upload files. The worker imports them, all or nothing."""
        body = self.validated(UploadSerializer)
        origin = imports.receive_files(
            self.project,
            body["file"],
            author=self.user,
            options=_options(body, {}),
            labels_are_random=bool(body.get("labels_are_random")),
            is_test_set=bool(body.get("is_test_set")),
        )
        if not body["draft"]:
            imports.start_import(origin)
        return self.show(origin, status=202)


class ImportEndpoint(ProjectEndpoint):
    serializer_class: type[serializers.BaseSerializer] = ImportSerializer

    def origin(self) -> Import:
        return get_object_or_404(self.project.imports, pk=self.kwargs["import_id"])


class ImportDetail(ImportEndpoint):
    def get(self, request: Request, project_id: int, import_id: int) -> Response:
        """An import's progress and, once it is published, its report."""
        return self.show(self.origin())

    @extend_schema(responses={202: ImportSerializer, 204: None})
    def delete(self, request: Request, project_id: int, import_id: int) -> Response:
        """Undo it, except for items that have been answered since; or drop a draft."""
        undoing.take_back(origin := self.origin(), by=self.user)
        return (
            self.show(origin, status=202) if origin.published else Response(status=204)
        )


class ImportPreview(ImportEndpoint):
    serializer_class = PreviewSerializer

    @extend_schema(request=ReadOptionsSerializer)
    def post(self, request: Request, project_id: int, import_id: int) -> Response:
        """The first rows of a draft, as these options would read them."""
        origin = self.origin()
        options = _options(self.validated(ReadOptionsSerializer), origin.options)
        return self.show(asdict(preview_import(origin, options)))


class StartImport(ImportEndpoint):
    @extend_schema(request=ReadOptionsSerializer, responses={202: ImportSerializer})
    def post(self, request: Request, project_id: int, import_id: int) -> Response:
        """Import a draft, or try a failed import again, with these options."""
        origin, body = self.origin(), self.validated(ReadOptionsSerializer)
        imports.start_import(
            origin,
            _options(body, origin.options),
            labels_are_random=body.get("labels_are_random"),
            is_test_set=body.get("is_test_set"),
        )
        return self.show(origin, status=202)


class LeftOut(ImportEndpoint):
    @extend_schema(responses={(200, "text/csv"): bytes})
    def get(
        self, request: Request, project_id: int, import_id: int
    ) -> HttpResponseBase:
        """Every row that was left out, with its line and the reason."""
        return left_out_response(self.origin())
