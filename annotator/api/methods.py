from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.forms.methods import NAME_LENGTH
from annotator.services import methods, word_vectors
from annotator.views.parts import parts_for
from modeling.augmentation.catalog import AUGMENTATIONS
from modeling.methods import MODELS, UNLABELLED


def _keys() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), default=list)


def _name() -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=NAME_LENGTH
    )


class MethodSerializer(serializers.Serializer):
    model = serializers.CharField(default="default")
    unlabelled = _keys()
    augmentation = _keys()
    title = serializers.CharField(read_only=True)
    slow = serializers.BooleanField(read_only=True)


class MethodPartSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    sentence = serializers.CharField()
    paper = serializers.CharField()
    slow = serializers.BooleanField()
    needs_neural = serializers.BooleanField()


class MethodPartsSerializer(serializers.Serializer):
    model = MethodPartSerializer(many=True)
    unlabelled = MethodPartSerializer(many=True)
    augmentation = MethodPartSerializer(many=True)


class ModelNamesSerializer(serializers.Serializer):
    bert_model = _name()
    translation_model = _name()
    translation_languages = _name()
    generating_model = _name()


class MethodOptionsSerializer(ModelNamesSerializer):
    vector_name = serializers.CharField(required=False, help_text="The uploaded file.")


class VectorFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class ProjectMethod(ProjectEndpoint):
    serializer_class = MethodSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """How the project learns."""
        return self.show(methods.parts_of(self.project))

    def put(self, request: Request, project_id: int) -> Response:
        """Change it, and retrain."""
        body = dict(self.validated(MethodSerializer))
        methods.change_method(self.project, body, by=self.user)
        return self.get(request, project_id)


class MethodParts(ProjectEndpoint):
    serializer_class = MethodPartsSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """The parts that serve this project's task."""
        task = self.project.task
        return self.show(
            {
                "model": parts_for(task, MODELS, []),
                "unlabelled": parts_for(task, UNLABELLED, []),
                "augmentation": parts_for(task, AUGMENTATIONS, []),
            }
        )


class MethodOptions(ProjectEndpoint):
    serializer_class = MethodOptionsSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """The models and the vector file that methods use, where not the default."""
        return self.show(self.project.method_options)


class ModelNames(ProjectEndpoint):
    serializer_class = MethodOptionsSerializer

    @extend_schema(request=ModelNamesSerializer)
    def patch(self, request: Request, project_id: int) -> Response:
        """Name models, each a Hugging Face id or a folder. Admins only."""
        names = self.validated(ModelNamesSerializer)
        methods.name_models(self.project, names, by=self.user)
        return self.show(self.project.method_options)


class VectorFile(ProjectEndpoint):
    serializer_class = MethodOptionsSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=VectorFileSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Upload word vectors as text, for the FastText model."""
        file = self.validated(VectorFileSerializer)["file"]
        word_vectors.store_vector_file(self.project, file, by=self.user)
        return self.show(self.project.method_options)

    def delete(self, request: Request, project_id: int) -> Response:
        """Let FastText learn its vectors from the project's texts again."""
        word_vectors.remove_vector_file(self.project, by=self.user)
        return Response(status=204)
