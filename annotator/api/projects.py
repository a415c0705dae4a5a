from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import Endpoint, ProjectEndpoint
from annotator.models import Project, Role
from annotator.services import projects
from annotator.services.access import projects_of
from annotator.services.encoders import choose_encoder


class ProjectSerializer(serializers.ModelSerializer):
    task = serializers.ChoiceField(Project.Kind.choices)

    class Meta:
        model = Project
        fields = ["id", "name", "task", "language", "batch_size", "encoder"]


class NewProjectSerializer(serializers.Serializer):
    name = serializers.CharField()
    task = serializers.ChoiceField(Project.Kind.choices, source="kind")
    labels = serializers.ListField(child=serializers.CharField(), required=False)
    language = serializers.ChoiceField(Project.Language.choices, required=False)


class ProjectChangeSerializer(serializers.Serializer):
    name = serializers.CharField(required=False)
    language = serializers.ChoiceField(Project.Language.choices, required=False)
    batch_size = serializers.IntegerField(
        required=False, min_value=1, max_value=projects.MAX_BATCH_SIZE
    )
    encoder = serializers.CharField(
        required=False, allow_blank=True, max_length=500, help_text="Admins only."
    )


class ProjectList(Endpoint):
    serializer_class = ProjectSerializer

    @extend_schema(responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The projects that you are in."""
        return self.show_page(projects_of(self.user))

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Create a project, with you as its lead."""
        body = self.validated(NewProjectSerializer)
        return self.show(projects.create_project(**body, lead=self.user), status=201)


class ProjectDetail(ProjectEndpoint):
    serializer_class = ProjectSerializer
    needs_to_read = Role.ANNOTATOR

    def get(self, request: Request, project_id: int) -> Response:
        """One project's settings."""
        return self.show(self.project)

    @extend_schema(request=ProjectChangeSerializer)
    def patch(self, request: Request, project_id: int) -> Response:
        """Change some of its settings."""
        body = self.validated(ProjectChangeSerializer)
        encoder = body.pop("encoder", None)
        with transaction.atomic():
            projects.change_project(self.project, **body)
            if encoder is not None:
                choose_encoder(self.project, encoder, by=self.user)
        return self.show(self.project)

    def delete(self, request: Request, project_id: int) -> Response:
        """Delete it, with all its items, answers and files."""
        projects.delete_project(self.project)
        return Response(status=204)
