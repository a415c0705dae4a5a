from django.core.validators import ProhibitNullCharactersValidator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.forms.answers import LARGEST_NUMBER
from annotator.models import KnownAnswer, Passage
from annotator.services import known_answers, people, sharing
from annotator.services.answers import passage_for


class SharingSerializer(serializers.Serializer):
    answers_wanted = serializers.IntegerField(
        min_value=1, max_value=sharing.MOST_PEOPLE, help_text="People for an item."
    )
    overlap_percent = serializers.IntegerField(
        min_value=1, max_value=100, help_text="The items that get so many."
    )
    known_percent = serializers.IntegerField(
        min_value=0,
        max_value=sharing.MOST_KNOWN_PERCENT,
        help_text="Known answers, of what annotators are served.",
    )


class NewAssignmentSerializer(serializers.Serializer):
    user = serializers.IntegerField()
    count = serializers.IntegerField(
        required=False, min_value=1, max_value=sharing.MOST_ASSIGNED_AT_ONCE
    )
    origin = serializers.IntegerField(required=False, help_text="An import's id.")
    meta = serializers.DictField(child=serializers.CharField(), required=False)
    items = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=LARGEST_NUMBER),
        required=False,
        max_length=sharing.MOST_ASSIGNED_AT_ONCE,
    )

    def validate_meta(self, meta: dict[str, str]) -> dict[str, str]:
        ProhibitNullCharactersValidator()("".join(meta))  # Only values were checked.
        return meta


class AssignmentSerializer(serializers.Serializer):
    user = serializers.IntegerField()
    passages = serializers.IntegerField()


class NewKnownAnswersSerializer(serializers.Serializer):
    origin = serializers.IntegerField(
        required=False,
        write_only=True,
        help_text="The import whose labels to trust. Without it, the reviews.",
    )
    added = serializers.IntegerField(read_only=True)


class KnownAnswerSerializer(serializers.ModelSerializer):
    class Meta:
        model = KnownAnswer
        fields = ["passage"]


class Sharing(ProjectEndpoint):
    serializer_class = SharingSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """How the work is shared."""
        return self.show(self.project)

    def patch(self, request: Request, project_id: int) -> Response:
        """Change it, for the items that are there and for later imports."""
        body = self.validated(SharingSerializer, partial=True)
        sharing.change_sharing(self.project, by=self.user, **body)
        return self.show(self.project)


class AssignmentList(ProjectEndpoint):
    serializer_class = AssignmentSerializer
    pagination_class = None

    @extend_schema(responses=AssignmentSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """How many passages wait for each person."""
        counts = sharing.assigned_counts(self.project).items()
        return Response([{"user": user, "passages": count} for user, count in counts])

    @extend_schema(
        request=NewAssignmentSerializer, responses={201: AssignmentSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Keep the open items that match for one member. Reserved ones are left out."""
        body = self.validated(NewAssignmentSerializer)
        assignee = people.member_with(self.project, body.pop("user")).user
        assigned = sharing.assign(self.project, assignee, by=self.user, **body)
        return self.show({"user": assignee.pk, "passages": assigned}, status=201)


class AssignmentDetail(ProjectEndpoint):
    serializer_class = AssignmentSerializer

    def delete(self, request: Request, project_id: int, user_id: int) -> Response:
        """Take back all that waits for one member."""
        sharing.unassign(self.project, user_id, by=self.user)
        return Response(status=204)


class KnownAnswerList(ProjectEndpoint):
    serializer_class = KnownAnswerSerializer

    @extend_schema(responses=KnownAnswerSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The passages that test annotators."""
        return self.show_page(self.project.known_answers.all())

    @extend_schema(
        request=NewKnownAnswersSerializer, responses={201: NewKnownAnswersSerializer}
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Add up to 1,000."""
        body = self.validated(NewKnownAnswersSerializer)
        added = known_answers.add_known_answers(self.project, by=self.user, **body)
        return Response({"added": added}, status=201)

    @extend_schema(operation_id="projects_known_answers_clear")
    def delete(self, request: Request, project_id: int) -> Response:
        """Remove them all. Their labels stay."""
        known_answers.remove_known_answers(self.project, by=self.user)
        return Response(status=204)


class KnownAnswerDetail(ProjectEndpoint):
    serializer_class = KnownAnswerSerializer

    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, project_id: int, passage_id: int) -> Response:
        """Add one labelled passage."""
        known_answers.make_known(self._passage(passage_id), by=self.user)
        return Response(status=204)

    def delete(self, request: Request, project_id: int, passage_id: int) -> Response:
        """Remove one."""
        passage = self._passage(passage_id)
        known_answers.remove_known_answers(self.project, by=self.user, passage=passage)
        return Response(status=204)

    def _passage(self, passage_id: int) -> Passage:
        return passage_for(self.user, self.role, self.project, passage_id)
