from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.changes import ChangeSerializer
from annotator.models import Guidelines, Label, Role
from annotator.services import labels, relabelling
from annotator.services.guidelines import as_html, guidelines_of, write_guidelines


class LabelSerializer(serializers.ModelSerializer):
    hue = serializers.IntegerField(
        required=False, min_value=0, max_value=Label.HUES - 1, help_text="Its colour."
    )

    class Meta:
        model = Label
        fields = [
            "id",
            "name",
            "description",
            "examples",
            "group",
            "hue",
            "key",
            "retired",
        ]


class ManyLabelsSerializer(serializers.Serializer):
    labels = LabelSerializer(many=True, max_length=labels.MAX_LABELS)  # type: ignore[call-arg]


class ImpactSerializer(serializers.Serializer):
    answers = serializers.IntegerField(help_text="Those that stand and give it.")
    items = serializers.IntegerField(help_text="Passages whose final label has it.")
    only_label = serializers.IntegerField(help_text="Answers that give nothing else.")
    people = serializers.IntegerField()
    in_test_set = serializers.IntegerField(help_text="Items that no queue serves.")


class DeletionSerializer(serializers.Serializer):
    answers = serializers.IntegerField(
        default=0, help_text="`answers` of its impact. With more, nothing is deleted."
    )
    keep_empty = serializers.BooleanField(
        default=False, help_text='Keep emptied answers, as "nothing applies".'
    )


class MergeSerializer(serializers.Serializer):
    into = serializers.IntegerField(help_text="The id of the label that remains.")


class SplitSerializer(serializers.Serializer):
    labels = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Finer labels to add."
    )


class GuidelinesSerializer(serializers.Serializer):
    markdown = serializers.CharField(allow_blank=True, max_length=Guidelines.LENGTH)
    html = serializers.CharField(read_only=True, help_text="Sanitised.")


class LabelEndpoint(ProjectEndpoint):
    serializer_class: type[serializers.BaseSerializer] = LabelSerializer

    def label(self, label_id: int) -> Label:
        return get_object_or_404(self.project.labels, pk=label_id)


class LabelList(LabelEndpoint):
    needs_to_read = Role.ANNOTATOR

    @extend_schema(responses=LabelSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's labels."""
        return self.show_page(self.project.labels.all())

    @extend_schema(responses={201: LabelSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Create a label. If one has that name, whatever its case, it is returned."""
        body = self.validated(LabelSerializer)
        [label] = labels.define_labels(self.project, self.user, [body])
        return self.show(label, status=201)


class ManyLabels(LabelEndpoint):
    serializer_class = ManyLabelsSerializer

    @extend_schema(responses={201: ManyLabelsSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Create many labels, all or none. Existing ones take the details given."""
        rows = self.validated(ManyLabelsSerializer)["labels"]
        made = labels.define_labels(self.project, self.user, rows)
        return self.show({"labels": made}, status=201)


class LabelDetail(LabelEndpoint):
    def patch(self, request: Request, project_id: int, label_id: int) -> Response:
        """Rename, describe or retire a label."""
        label = self.label(label_id)
        body = self.validated(LabelSerializer, partial=True)
        labels.change_label(label, self.user, **body)
        return self.show(label)

    @extend_schema(parameters=[DeletionSerializer])
    def delete(self, request: Request, project_id: int, label_id: int) -> Response:
        """Delete a label. Items that had no other go back to the queue."""
        terms = self.queried(DeletionSerializer)
        relabelling.delete_label(self.label(label_id), self.user, **terms)
        return Response(status=204)


class LabelImpact(LabelEndpoint):
    serializer_class = ImpactSerializer

    def get(self, request: Request, project_id: int, label_id: int) -> Response:
        """What merging, splitting or deleting the label would touch."""
        return self.show(relabelling.impact_of(self.label(label_id)))


class MergeLabel(LabelEndpoint):
    @extend_schema(request=MergeSerializer)
    def post(self, request: Request, project_id: int, label_id: int) -> Response:
        """Give the label's answers to another, which is returned. It is permanent."""
        into = self.label(self.validated(MergeSerializer)["into"])
        relabelling.merge_label(self.label(label_id), into, self.user)
        return self.show(into)


class SplitLabel(LabelEndpoint):
    serializer_class = ChangeSerializer

    @extend_schema(request=SplitSerializer)
    def post(self, request: Request, project_id: int, label_id: int) -> Response:
        """Send the label's items back to the front of the queue."""
        names = self.validated(SplitSerializer)["labels"]
        return self.show(relabelling.send_back(self.label(label_id), self.user, names))


class ProjectGuidelines(ProjectEndpoint):
    serializer_class = GuidelinesSerializer
    needs_to_read = Role.ANNOTATOR

    def get(self, request: Request, project_id: int) -> Response:
        """The guidelines that stand beside the editor."""
        markdown = guidelines_of(self.project)
        return self.show({"markdown": markdown, "html": as_html(markdown)})

    def put(self, request: Request, project_id: int) -> Response:
        """Replace the guidelines."""
        markdown = self.validated(GuidelinesSerializer)["markdown"]
        write_guidelines(self.project, self.user, markdown)
        return self.get(request, project_id)
