from typing import Any, cast

from django.db.models import QuerySet
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotator.models import Project, Role, User
from annotator.services.access import open_project


class Endpoint(GenericAPIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def validated(self, shape: type[BaseSerializer], **options: Any) -> dict[str, Any]:
        body = shape(data=self.request.data, **options)
        body.is_valid(raise_exception=True)
        return body.validated_data

    def queried(self, shape: type[BaseSerializer]) -> dict[str, Any]:
        query = shape(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return query.validated_data

    def show(self, value: Any, *, status: int = 200) -> Response:
        return Response(self.get_serializer(value).data, status=status)

    def show_page(self, rows: QuerySet[Any]) -> Response:
        page = self.get_serializer(self.paginate_queryset(rows), many=True)
        return self.get_paginated_response(page.data)


class ProjectEndpoint(Endpoint):
    """Turns the URL's `project_id` into `self.project`, for those with the role."""

    needs_to_read = Role.LEAD
    needs_to_write = Role.LEAD
    project: Project
    role: Role

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        reads = request.method in SAFE_METHODS
        needs = self.needs_to_read if reads else self.needs_to_write
        self.project, self.role = open_project(
            self.user, kwargs["project_id"], needs=needs
        )
