from collections.abc import Sequence

from django.db.models import QuerySet

from annotator.formats.export import batched
from annotator.models import Item, Passage
from modeling import types

IDS_AT_ONCE = 10_000


def passages_with(ids: Sequence[int]) -> dict[int, types.Passage]:
    return {
        pk: passage
        for some in batched(sorted(ids), IDS_AT_ONCE)
        for pk, passage in load_passages(Passage.objects.filter(pk__in=some)).items()
    }


def load_passages(passages: QuerySet[Passage]) -> dict[int, types.Passage]:
    """By id, in order. A document is read once, however many passages it has."""
    rows = list(passages.order_by("pk").values_list("pk", "item", "start", "end"))
    items = Item.objects.filter(pk__in=passages.values("item"))
    texts = dict(items.values_list("pk", "text").iterator())
    return {
        pk: types.Passage(texts[item], start, end)
        for pk, item, start, end in rows
        if item in texts  # Its import may have been undone between the two queries.
    }
