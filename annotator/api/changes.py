from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.models import BulkChange, Event, Role
from annotator.services.changes import changes_open_to, undo_change
from annotator.services.events import events_of


class ChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = BulkChange
        fields = ["id", "summary", "undone"]


class EventSerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)
    change = ChangeSerializer(allow_null=True, help_text="If it can be undone.")

    class Meta:
        model = Event
        fields = ["id", "user", "text", "change", "created_at"]


class UndoneSerializer(serializers.Serializer):
    restored = serializers.IntegerField(help_text="Passages that are as before.")


class EventList(ProjectEndpoint):
    serializer_class = EventSerializer

    @extend_schema(responses=EventSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Who changed what, oldest first."""
        return self.show_page(events_of(self.project))


class UndoChange(ProjectEndpoint):
    serializer_class = UndoneSerializer
    needs_to_read = needs_to_write = Role.REVIEWER

    @extend_schema(request=None)
    def post(self, request: Request, project_id: int, change_id: int) -> Response:
        """Undo a bulk labelling or a split, but not on items answered since."""
        allowed = changes_open_to(self.project, self.user, self.role)
        change = get_object_or_404(allowed, pk=change_id)
        return self.show({"restored": undo_change(change, self.user)})
