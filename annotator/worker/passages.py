from django.db.models import QuerySet

from annotator.models import Item, Passage
from modeling import types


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
