from django.db.models import Prefetch
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.models import Item, Passage, Role


class PassageSerializer(serializers.ModelSerializer):
    class Meta:
        model = Passage
        fields = ["id", "start", "end", "labelled"]


class ItemSerializer(serializers.ModelSerializer):
    passages = PassageSerializer(many=True)

    class Meta:
        model = Item
        fields = ["id", "external_id", "text", "meta", "passages"]


class ItemList(ProjectEndpoint):
    serializer_class = ItemSerializer
    needs_to_read = Role.REVIEWER

    @extend_schema(responses=ItemSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's items, each with its passages."""
        passages = Prefetch("passages", Passage.objects.order_by("start"))
        return self.show_page(self.project.items.published().prefetch_related(passages))
