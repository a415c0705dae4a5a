"""Marks as the API speaks of them: `labels` or `spans`, with labels by name."""

from collections.abc import Iterable, Mapping
from typing import Any

from rest_framework import serializers

from annotator.models import Project
from annotator.services.errors import Refused
from annotator.services.labels import label_ids, name_key
from modeling.types import Mark


class SpanSerializer(serializers.Serializer):
    """Code points into the whole item's text, with the end excluded."""

    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)
    label = serializers.CharField()  # type: ignore[assignment]


class MarksSerializer(serializers.Serializer):
    """`labels` or `spans`, as the project's task has it. Empty: nothing applies."""

    labels = serializers.ListField(child=serializers.CharField(), required=False)
    spans = SpanSerializer(many=True, required=False)


class GivenMarksSerializer(MarksSerializer):
    # A misspelt key must not pass for "nothing applies".
    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not ("labels" in attrs or "spans" in attrs):
            raise serializers.ValidationError("Send `labels` or `spans`.")
        return attrs


def read_marks(project: Project, body: Mapping[str, Any]) -> list[Mark]:
    return marks_named(body, label_ids(project))


def marks_named(body: Mapping[str, Any], ids: Mapping[str, int]) -> list[Mark]:
    def find(name: str) -> int:
        if name_key(name) not in ids:
            raise Refused(f"This project has no label “{name}”. Create it first.")
        return ids[name_key(name)]

    return [Mark(find(name)) for name in body.get("labels", [])] + [
        Mark(find(span["label"]), span["start"], span["end"])
        for span in body.get("spans", [])
    ]


def write_marks(
    project: Project, marks: Iterable[Mark], names: Mapping[int, str]
) -> dict[str, list[Any]]:
    if project.task != "spans":
        return {"labels": [names[mark.label] for mark in marks]}
    in_order = sorted(marks, key=lambda mark: mark[1:])
    return {
        "spans": [
            {"start": start, "end": end, "label": names[label]}
            for label, start, end in in_order
        ]
    }
