from collections.abc import Iterable
from typing import Any

from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.marks import (
    GivenMarksSerializer,
    MarksSerializer,
    read_marks,
    write_marks,
)
from annotator.models import Answer, Passage, Role
from annotator.services import reviews
from annotator.services.answers import overruled_answers, passage_for
from annotator.services.errors import Refused
from annotator.services.labels import label_names
from annotator.services.review_queue import REASONS, case_of, waiting


class SeenAnswerSerializer(MarksSerializer):
    id = serializers.IntegerField()
    passage = serializers.IntegerField()
    author = serializers.CharField(allow_null=True)
    source = serializers.CharField()  # type: ignore[assignment]
    skipped = serializers.BooleanField()
    overruled = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    superseded_at = serializers.DateTimeField(allow_null=True)


class OverruledSerializer(serializers.Serializer):
    answer = SeenAnswerSerializer()
    review = SeenAnswerSerializer()


class CaseSerializer(serializers.Serializer):
    passage = serializers.IntegerField()
    text = serializers.CharField()
    start = serializers.IntegerField()
    final = serializers.IntegerField(allow_null=True, help_text="An answer's id.")
    suggestion = MarksSerializer(allow_null=True, help_text="For a likely mistake.")
    answers = SeenAnswerSerializer(many=True, help_text="Replaced ones too.")
    seen = serializers.IntegerField(help_text="Send it back with the review.")


class NewReviewSerializer(GivenMarksSerializer):
    passage = serializers.IntegerField()
    seen = serializers.IntegerField(
        required=False,
        help_text="With it, the review is refused if answers came since.",
    )


class WaitingSerializer(serializers.Serializer):
    passage = serializers.IntegerField()


class Places(LimitOffsetPagination):
    """The queue has an order of its own, which a cursor cannot follow."""

    default_limit = 100
    max_limit = 1000


class Reviewing(ProjectEndpoint):
    needs_to_read = needs_to_write = Role.REVIEWER

    def passage(self, passage_id: int) -> Passage:
        return passage_for(self.user, self.role, self.project, passage_id)

    def rows(self, answers: Iterable[Answer]) -> list[dict[str, Any]]:
        names = label_names(self.project)
        return [
            vars(answer)
            | {"passage": answer.passage_id, "author": answer.author}
            | write_marks(self.project, answer.as_marks(), names)
            for answer in answers
        ]

    def page_of(self, rows: QuerySet[Any, Any]) -> list[Any]:
        return list(self.paginate_queryset(rows) or [])

    def show_rows(self, rows: list[dict[str, Any]]) -> Response:
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)


class ReviewQueue(Reviewing):
    serializer_class = WaitingSerializer
    pagination_class = Places

    @extend_schema(
        parameters=[
            OpenApiParameter("reason", enum=[*REASONS], default="disagreements")
        ],
        responses=WaitingSerializer(many=True),
    )
    def get(self, request: Request, project_id: int) -> Response:
        """The passages that wait for a review, in order."""
        reason = request.query_params.get("reason", "disagreements")
        if reason not in REASONS:
            raise Refused(f"`reason` is one of: {', '.join(REASONS)}.")
        ids = self.page_of(waiting(self.project)[reason])
        return self.show_rows([{"passage": pk} for pk in ids])


class PassageAnswers(Reviewing):
    serializer_class = CaseSerializer

    def get(self, request: Request, project_id: int, passage_id: int) -> Response:
        """A passage, with every answer that it has had."""
        case = case_of(passage := self.passage(passage_id))
        names = label_names(self.project)
        hints = [option.marks for option in case.options if option.is_suggested]
        return self.show(
            {
                "passage": passage.pk,
                "text": passage.text,
                "start": passage.start,
                "final": passage.final_id,
                "suggestion": write_marks(self.project, hints[0], names)
                if hints
                else None,
                "answers": self.rows(case.history),
                "seen": case.seen,
            }
        )


class ReviewList(Reviewing):
    serializer_class = SeenAnswerSerializer

    @extend_schema(responses=SeenAnswerSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The reviews that stand."""
        standing = reviews.reviews_of(self.project).prefetch_related("author", "marks")
        return self.show_rows(self.rows(self.page_of(standing)))

    @extend_schema(request=NewReviewSerializer, responses={201: SeenAnswerSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Give a passage its final label, whatever its answers say."""
        body = self.validated(NewReviewSerializer)
        verdict = reviews.review(
            self.passage(body["passage"]),
            self.user,
            read_marks(self.project, body),
            seen=body.get("seen"),
        )
        return self.show(self.rows([verdict])[0], status=201)


class ReviewDetail(Reviewing):
    serializer_class = SeenAnswerSerializer

    def delete(self, request: Request, project_id: int, answer_id: int) -> Response:
        """Undo a review of yours."""
        reviews.withdraw_review(reviews.own_review(self.user, self.project, answer_id))
        return Response(status=204)


class OverruledList(Reviewing):
    serializer_class = OverruledSerializer
    needs_to_read = Role.ANNOTATOR

    @extend_schema(responses=OverruledSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Your answers that a review has overruled."""
        finals = Answer.objects.prefetch_related("author", "marks")
        mine = self.page_of(
            overruled_answers(self.user, self.project).prefetch_related(
                "author", "marks", Prefetch("passage__final", finals)
            )
        )
        verdicts = self.rows(answer.passage.final for answer in mine)
        both = zip(self.rows(mine), verdicts, strict=True)
        return self.show_rows([{"answer": a, "review": r} for a, r in both])
