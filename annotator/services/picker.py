"""A project's labels as the editors' picker takes them, which is with every card."""

from functools import lru_cache
from typing import Any

import orjson
from django.db.models import QuerySet
from django.db.models.functions import JSONArray

from annotator.models import Label, Project
from annotator.services.database import Joined
from annotator.services.prepared import Prepared, Slot

FIELDS = ["id", "name", "description", "hue", "key", "group", "retired"]


def picker_labels(project: Project) -> list[dict[str, Any]]:
    """Retired ones too, since earlier answers may have them. Do not change the list."""
    return _parsed(_as_json.first(project) or "")


@Prepared
def _as_json(project: Slot) -> QuerySet[Label, str]:
    labels = Label.objects.filter(project=project).order_by()
    return labels.values_list(Joined(JSONArray(*FIELDS)), flat=True)


@lru_cache(maxsize=16)
def _parsed(rows: str) -> list[dict[str, Any]]:
    labels = [dict(zip(FIELDS, row, strict=True)) for row in orjson.loads(f"[{rows}]")]
    for label in labels:
        label["retired"] = bool(label["retired"])  # SQLite gives a number.
    return sorted(labels, key=lambda label: (label["group"].casefold(), label["id"]))
