from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.marks import MarksSerializer, read_marks, write_marks
from annotator.models import Answer, Role, Side
from annotator.services.answers import (
    answers_by,
    own_answer,
    passage_for,
    submit_answer,
    withdraw_answer,
)
from annotator.services.labels import label_names, offered_ids
from annotator.services.leases import lease_next
from annotator.services.suggestions import among, show_suggestion


class GuessSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    confidence = serializers.FloatField()
    start = serializers.IntegerField(allow_null=True)
    end = serializers.IntegerField(allow_null=True)


class LeaseSerializer(serializers.Serializer):
    passage = serializers.IntegerField(help_text="Send it back with the answer.")
    item = serializers.IntegerField()
    id = serializers.CharField(help_text="The item's id in the imported file.")
    text = serializers.CharField(help_text="The item's text from `start` to `end`.")
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    meta = serializers.JSONField()
    reserved = serializers.BooleanField(help_text="It scores the model: no hints.")
    suggestion = MarksSerializer(allow_null=True)
    guesses = GuessSerializer(many=True)
    expires_at = serializers.DateTimeField()


class AnswerSerializer(MarksSerializer):
    id = serializers.IntegerField(read_only=True)
    passage = serializers.IntegerField()
    skipped = serializers.BooleanField(default=False)
    seconds = serializers.FloatField(required=False, allow_null=True, min_value=0)
    created_at = serializers.DateTimeField(read_only=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A misspelt key must not pass for "nothing applies".
        if not (attrs["skipped"] or "labels" in attrs or "spans" in attrs):
            raise serializers.ValidationError("Send `labels`, `spans` or `skipped`.")
        return attrs


class Labelling(ProjectEndpoint):
    needs_to_read = needs_to_write = Role.ANNOTATOR


class NextPassage(Labelling):
    serializer_class = LeaseSerializer

    @extend_schema(request=None, responses={200: LeaseSerializer, 204: None})
    def post(self, request: Request, project_id: int) -> Response:
        """Lease the next passage, or get the one you hold. 204: none is left."""
        if not (lease := lease_next(self.project, self.user)):
            return Response(status=204)
        passage, names = lease.passage, label_names(self.project)
        found = show_suggestion(lease)
        hint = among(offered_ids(self.project), found) if found else None
        guesses = [
            {"label": names[label], "confidence": sure, "start": start, "end": end}
            for (label, start, end), sure in (hint.guesses if hint else ())
        ]
        return self.show(
            {
                "passage": passage.pk,
                "item": passage.item_id,
                "id": passage.item.external_id,
                "text": passage.text,
                "start": passage.start,
                "end": passage.end,
                "meta": passage.item.meta,
                "reserved": passage.side != Side.POOL,
                "suggestion": hint and write_marks(self.project, hint.marks, names),
                "guesses": guesses,
                "expires_at": lease.expires_at,
            }
        )


class AnswerList(Labelling):
    serializer_class = AnswerSerializer

    @extend_schema(responses=AnswerSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Your answers that still stand."""
        mine = answers_by(self.user, self.project).prefetch_related("marks")
        names = label_names(self.project)
        page = [self._row(row, names) for row in self.paginate_queryset(mine) or []]
        return self.get_paginated_response(AnswerSerializer(page, many=True).data)

    @extend_schema(responses={201: AnswerSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Answer or skip a passage, or correct your answer. A repeat does no harm."""
        body = self.validated(AnswerSerializer)
        answer = submit_answer(
            passage_for(self.user, self.role, self.project, body["passage"]),
            self.user,
            read_marks(self.project, body),
            skipped=body["skipped"],
            seconds=body.get("seconds"),
        )
        return self.show(self._row(answer, label_names(self.project)), status=201)

    def _row(self, answer: Answer, names: dict[int, str]) -> dict[str, Any]:
        marks = write_marks(self.project, answer.as_marks(), names)
        row = vars(answer) | {"passage": answer.passage_id}
        return row if answer.skipped else row | marks


class AnswerDetail(Labelling):
    serializer_class = AnswerSerializer

    def delete(self, request: Request, project_id: int, answer_id: int) -> Response:
        """Undo your answer. Its passage is the next that you get."""
        withdraw_answer(own_answer(self.user, self.project, answer_id))
        return Response(status=204)
