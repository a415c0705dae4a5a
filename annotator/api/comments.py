from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.models import Comment, Role
from annotator.services import comments
from annotator.services.answers import passage_for


class CommentSerializer(serializers.ModelSerializer):
    passage = serializers.IntegerField(source="passage_id")
    author = serializers.CharField(read_only=True)

    class Meta:
        model = Comment
        fields = ["id", "passage", "author", "text", "flag", "created_at"]


class CommentList(ProjectEndpoint):
    serializer_class = CommentSerializer
    needs_to_read = needs_to_write = Role.ANNOTATOR

    @extend_schema(responses=CommentSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Annotators get their own, and reviewers' on what they answered."""
        return self.show_page(comments.comments_for(self.user, self.role, self.project))

    @extend_schema(responses={201: CommentSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Comment on a passage, or flag it for a review."""
        body = self.validated(CommentSerializer)
        comment = comments.add_comment(
            passage_for(self.user, self.role, self.project, body["passage_id"]),
            self.user,
            body.get("text", ""),
            flag=body.get("flag", False),
        )
        return self.show(comment, status=201)


class Flags(ProjectEndpoint):
    serializer_class = CommentSerializer
    needs_to_read = needs_to_write = Role.REVIEWER

    def delete(self, request: Request, project_id: int, passage_id: int) -> Response:
        """Dismiss a passage's flags without a review. The comments stay."""
        comments.dismiss_flags(
            passage_for(self.user, self.role, self.project, passage_id)
        )
        return Response(status=204)
