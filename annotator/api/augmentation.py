from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.jobs import JobSerializer
from annotator.services import augmentation


class AugmentedTextSerializer(serializers.Serializer):
    text = serializers.CharField()
    marks = serializers.JSONField(help_text="A label's id, and start, end and text.")
    share = serializers.FloatField(required=False, help_text="In a recipe.")


class AugmentedSampleSerializer(serializers.Serializer):
    original = AugmentedTextSerializer(allow_null=True)
    altered = AugmentedTextSerializer(allow_null=True)
    recipe = AugmentedTextSerializer(many=True, help_text="Of an interpolation.")
    rejected = serializers.BooleanField(help_text="By the classifier that filters.")


class AugmentationResultSerializer(serializers.Serializer):
    tried = serializers.IntegerField()
    changed = serializers.IntegerField()
    before = serializers.FloatField(allow_null=True, help_text="F1 on the originals.")
    after = serializers.FloatField(allow_null=True, help_text="F1 on the changes.")
    affinity = serializers.FloatField(allow_null=True, help_text="After over before.")
    diversity = serializers.FloatField(allow_null=True)
    samples = AugmentedSampleSerializer(many=True)


class AugmentationSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField(source="about.title")
    sentence = serializers.CharField(source="about.sentence")
    paper = serializers.CharField(source="about.paper")
    slow = serializers.BooleanField(source="about.slow")
    in_use = serializers.BooleanField()
    job = JobSerializer(allow_null=True)
    problem = serializers.CharField(help_text="Why the last preview has no result.")
    result = AugmentationResultSerializer(allow_null=True)


class PreviewRequestSerializer(serializers.Serializer):
    augmentation = serializers.CharField(
        default=augmentation.QUICK, help_text="A key. If absent, all the quick ones."
    )


class AugmentationList(ProjectEndpoint):
    pagination_class = None

    @extend_schema(responses=AugmentationSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The augmentations that serve this project, each with its latest preview."""
        previews = augmentation.previews(self.project)
        return Response(AugmentationSerializer(previews, many=True).data)


class AugmentationPreview(ProjectEndpoint):
    serializer_class = JobSerializer

    @extend_schema(request=PreviewRequestSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Try an augmentation on the project's labelled texts. Nothing is trained."""
        key = self.validated(PreviewRequestSerializer)["augmentation"]
        return self.show(augmentation.request_preview(self.project, key), status=202)
