from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import ProjectEndpoint
from annotator.api.marks import SpanSerializer, read_marks, write_marks
from annotator.models import Item, Role, Side
from annotator.services import documents
from annotator.services.chains import require_linking
from annotator.services.document_suggestions import (
    add_suggestions,
    ask_model,
    find_repeats,
)
from annotator.services.errors import Refused
from annotator.services.labels import label_names
from modeling.linking import suggest_chains

MOST_SPANS = 20_000


def _ranges() -> serializers.ListField:
    offsets = serializers.ListField(
        child=serializers.IntegerField(min_value=0), min_length=2, max_length=2
    )
    return serializers.ListField(child=offsets)


class DocumentRowSerializer(serializers.Serializer):
    item = serializers.IntegerField(source="pk")
    id = serializers.CharField(source="external_id")
    opening = serializers.CharField()
    passages = serializers.IntegerField(source="passage_count")
    labelled = serializers.IntegerField(source="labelled_count")


class PartSerializer(serializers.Serializer):
    passage = serializers.IntegerField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    spans = SpanSerializer(many=True, allow_null=True, help_text="Null: unread.")
    suggested = SpanSerializer(many=True)
    closed = serializers.BooleanField(help_text="Others have it in hand.")


class DocumentSerializer(serializers.Serializer):
    text = serializers.CharField()
    reserved = serializers.BooleanField(help_text="It scores the model: no hints.")
    passages = PartSerializer(many=True)


class SpansSerializer(serializers.Serializer):
    spans = SpanSerializer(many=True, max_length=MOST_SPANS)  # type: ignore[call-arg]


class ReadingSerializer(SpansSerializer):
    seconds = serializers.FloatField(required=False, min_value=0)


class PhraseSerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)


class PlaceSerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=0, default=0)


class RepeatsSerializer(serializers.Serializer):
    repeats = _ranges()


class ChainsSerializer(serializers.Serializer):
    chains = serializers.ListField(
        child=_ranges(), help_text="Each lists the [start, end] of its mentions."
    )


class DocumentEndpoint(ProjectEndpoint):
    needs_to_read = needs_to_write = Role.ANNOTATOR

    def open(self, item_id: int) -> Item:
        return documents.open_document(self.user, self.role, self.project, item_id)


class DocumentList(DocumentEndpoint):
    serializer_class = DocumentRowSerializer

    @extend_schema(responses=DocumentRowSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The documents that you can open, in a project that marks spans."""
        mine = documents.documents_of(self.user, self.role, self.project)
        return self.show_page(documents.with_progress(mine, self.role).order_by("pk"))


class DocumentDetail(DocumentEndpoint):
    serializer_class = DocumentSerializer

    def get(self, request: Request, project_id: int, item_id: int) -> Response:
        """A whole document, with your spans, or for a reviewer the final ones."""
        item, names = self.open(item_id), label_names(self.project)
        parts = documents.parts_of(self.user, self.role, item)
        add_suggestions(self.user, item, parts)
        rows = [
            {
                "passage": part.passage.pk,
                "start": part.passage.start,
                "end": part.passage.end,
                "spans": part.answer_id
                and write_marks(self.project, part.marks, names)["spans"],
                "suggested": write_marks(self.project, part.suggested, names)["spans"],
                "closed": part.is_closed,
            }
            for part in parts
        ]
        reserved = parts[0].passage.side != Side.POOL
        return self.show({"text": item.text, "reserved": reserved, "passages": rows})


class PartDetail(DocumentEndpoint):
    serializer_class = ReadingSerializer

    def put(
        self, request: Request, project_id: int, item_id: int, passage_id: int
    ) -> Response:
        """Declare a passage read, with these spans. A reviewer can overrule others."""
        body = self.validated(ReadingSerializer)
        item, marks = self.open(item_id), read_marks(self.project, body)
        documents.answer_part(
            self.user, self.role, item, passage_id, marks, seconds=body.get("seconds")
        )
        return self.show(body)


class ModelSuggestions(DocumentEndpoint):
    serializer_class = SpansSerializer

    @extend_schema(request=PlaceSerializer)
    def post(self, request: Request, project_id: int, item_id: int) -> Response:
        """Wait for the model's suggestions in the next 100 unread passages."""
        item, start = self.open(item_id), self.validated(PlaceSerializer)["start"]
        parts = documents.parts_of(self.user, self.role, item)
        marks = [
            m for p in ask_model(self.user, item, parts, start) for m in p.suggested
        ]
        return self.show(write_marks(self.project, marks, label_names(self.project)))


class Repeats(DocumentEndpoint):
    serializer_class = RepeatsSerializer

    @extend_schema(request=PhraseSerializer)
    def post(self, request: Request, project_id: int, item_id: int) -> Response:
        """Find every repeat of the phrase at a place. Nothing is stored."""
        phrase = self.validated(PhraseSerializer)
        return self.show({"repeats": find_repeats(self.open(item_id), **phrase)})


class Chains(DocumentEndpoint):
    serializer_class = ChainsSerializer

    def get(self, request: Request, project_id: int, item_id: int) -> Response:
        """The chains of linked mentions, among the spans that you see."""
        parts = documents.parts_of(self.user, self.role, self.open(item_id))
        return self.show({"chains": documents.chains_of(parts)})

    def put(self, request: Request, project_id: int, item_id: int) -> Response:
        """Replace those chains."""
        chains = self.validated(ChainsSerializer)["chains"]
        documents.link_mentions(self.user, self.role, self.open(item_id), chains)
        return self.get(request, project_id, item_id)


class SuggestedChains(DocumentEndpoint):
    serializer_class = ChainsSerializer

    @extend_schema(request=SpansSerializer)
    def post(self, request: Request, project_id: int, item_id: int) -> Response:
        """Suggest chains among these spans: repeats and shortened names."""
        text = self.open(item_id).text
        require_linking(self.project)
        spans = self.validated(SpansSerializer)["spans"]
        if not all(span["start"] < span["end"] <= len(text) for span in spans):
            raise Refused("A span is empty, or runs past the end of the text.")
        mentions = [(span["label"], span["start"], span["end"]) for span in spans]
        chains = suggest_chains(text, mentions)
        return self.show({"chains": [[mentions[i][1:] for i in c] for c in chains]})
