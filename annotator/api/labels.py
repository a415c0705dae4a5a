from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.models import Label, Role
from annotator.services import labels


class LabelSerializer(serializers.ModelSerializer):
    class Meta:
        model = Label
        fields = ["id", "name", "description", "hue"]
        read_only_fields = ["hue"]


class LabelList(ProjectEndpoint):
    serializer_class = LabelSerializer
    needs_to_read = Role.ANNOTATOR

    @extend_schema(responses=LabelSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's labels."""
        return self.show_page(self.project.labels.all())

    def post(self, request: Request, project_id: int) -> Response:
        """Create a label. If one has that name, whatever its case, it is returned."""
        body = self.validated(LabelSerializer)
        [label] = labels.add_labels(self.project, [body["name"]])
        if "description" in body:
            labels.change_label(label, description=body["description"])
        return self.show(label, status=201)


class LabelDetail(ProjectEndpoint):
    serializer_class = LabelSerializer

    def patch(self, request: Request, project_id: int, label_id: int) -> Response:
        """Rename or describe a label."""
        label = get_object_or_404(self.project.labels, pk=label_id)
        labels.change_label(label, **self.validated(LabelSerializer, partial=True))
        return self.show(label)


urlpatterns = [
    path("labels/", LabelList.as_view(), name="api-labels"),
    path("labels/<int:label_id>/", LabelDetail.as_view()),
]
