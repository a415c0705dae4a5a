from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.anonymising.identifiers import KINDS
from annotator.api.base import ProjectEndpoint
from annotator.api.jobs import JobSerializer
from annotator.formats.notes import quoted
from annotator.models import Job
from annotator.services import exports
from annotator.services.errors import Refused
from annotator.services.export_options import FORMATS, ExportOptions
from annotator.views.downloads import export_response, stored_export_response


def _switch(help_text: str, **options: Any) -> serializers.BooleanField:
    return serializers.BooleanField(default=False, help_text=help_text, **options)


def _words(help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(), required=False, help_text=help_text
    )


class ExportSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(FORMATS), default="jsonl")
    all = _switch("Unlabelled items too.", source="everything")
    each_answer = _switch("A row for each person's answer.")
    model_labels = _switch("The labels that the model has given, marked as its own.")
    split = _switch("A zip of train, dev and test.")
    labels = _words("Only items with one of these labels.")
    contains = serializers.CharField(required=False, help_text="Only texts with this.")
    origin = serializers.IntegerField(required=False, help_text="Only this import.")


class AnonymisingSerializer(serializers.Serializer):
    types = _words("The labels whose spans are replaced. By default, all.")
    identifiers = serializers.ListField(
        child=serializers.ChoiceField(list(KINDS)),
        required=False,
        help_text="By default, all.",
    )
    made_up = _switch("Made-up values in place of placeholders.")
    keep_metadata = _switch("Keep ids, file names and other columns.")
    keep = _words("Doubtful words that are to stay.")
    hide = _words("Further words to replace.")


class ExportRequestSerializer(ExportSerializer):
    predictions = _switch("The model fills in whatever is unlabelled.")
    anonymising = AnonymisingSerializer(required=False)


class ExportJobSerializer(JobSerializer):
    result = serializers.SerializerMethodField()

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "result"]

    def get_result(self, job: Job) -> dict[str, Any] | None:
        """An export's name, size, count and notes; a review's recall and doubts."""
        return job.result and {k: v for k, v in job.result.items() if k != "path"}


def _refuse_unknown(given: Any, shape: serializers.Serializer) -> None:
    """A misspelt "anonymising" or "hide" must never give a file with names in it."""
    for name in given if isinstance(given, dict) else ():
        if name not in shape.fields:
            known = ", ".join(shape.fields)
            raise Refused(f"{quoted(name)} is none of these options: {known}.")
        if isinstance(inner := shape.fields[name], serializers.Serializer):
            _refuse_unknown(given[name], inner)


class ExportFile(ProjectEndpoint):
    @extend_schema(parameters=[ExportSerializer], responses={(200, "*/*"): bytes})
    def get(self, request: Request, project_id: int) -> HttpResponseBase:
        """Stream the labelled items."""
        _refuse_unknown(request.query_params, ExportSerializer())
        options = ExportOptions(**self.queried(ExportSerializer))
        return export_response(self.project, options)


class ExportEndpoint(ProjectEndpoint):
    serializer_class = ExportJobSerializer

    def asked_for(self) -> ExportOptions:
        _refuse_unknown(self.request.data, ExportRequestSerializer())
        return ExportOptions.from_json(self.validated(ExportRequestSerializer))


class ExportList(ExportEndpoint):
    @extend_schema(responses=ExportJobSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The exports that the worker has been asked for."""
        return self.show_page(self.project.jobs.filter(kind="export"))

    @extend_schema(
        request=ExportRequestSerializer, responses={202: ExportJobSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Have the worker write any export, with notes on what it could not hold."""
        return self.show(
            exports.request_export(self.project, self.asked_for()), status=202
        )


class ReviewHiding(ExportEndpoint):
    @extend_schema(
        request=ExportRequestSerializer, responses={202: ExportJobSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Measure the recall of an anonymised export, and list its doubtful places."""
        return self.show(
            exports.request_review(self.project, self.asked_for()), status=202
        )


class ExportDetail(ExportEndpoint):
    def get(self, request: Request, project_id: int, job_id: int) -> Response:
        """An export's or a review's progress, and then its result."""
        jobs = self.project.jobs.filter(kind__in=["export", "review-hiding"])
        return self.show(get_object_or_404(jobs, pk=job_id))


class StoredExport(ProjectEndpoint):
    @extend_schema(responses={(200, "*/*"): bytes})
    def get(self, request: Request, project_id: int, job_id: int) -> HttpResponseBase:
        """The file. A project's last ten are kept."""
        return stored_export_response(self.project, job_id)
