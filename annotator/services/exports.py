"""A project's final labels, as a stream of bytes in some format."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from annotator.formats.records import Record, Span
from annotator.formats.writing import WRITERS, Export, Writer
from annotator.models import Item, Passage, Project
from annotator.services.database import snapshot
from annotator.services.errors import Refused
from annotator.services.finals import final_marks, labelled_passages
from annotator.services.labels import label_names

CHUNK = 1000


def writers_for(project: Project) -> dict[str, Writer]:
    return {key: w for key, w in WRITERS.items() if project.task in w.tasks}


def find_writer(project: Project, key: str) -> Writer:
    writers = writers_for(project)
    if key not in writers:
        raise Refused(f"Choose one of these formats: {', '.join(writers)}.")
    return writers[key]


def export_project(
    project: Project, writer: Writer, *, everything: bool = False
) -> Iterator[bytes]:
    """Stream the labelled items; with `everything`, the others too."""
    with snapshot():
        names = label_names(project)
        items = Item.objects.published().filter(project=project).order_by("pk")
        if not everything:
            items = items.filter(pk__in=labelled_passages(project).values("item"))
        metas = items.exclude(meta={}).values_list("meta", flat=True).iterator()
        export = Export(
            task=project.task,
            labels=list(names.values()),
            meta_keys=list(dict.fromkeys(key for meta in metas for key in meta)),
            name=project.name,
        )
        rows = items.values_list("pk", "external_id", "text", "meta").iterator()
        yield from writer.write(_records(project, rows, names), export)


def _records(
    project: Project, rows: Iterator[tuple[int, str, str, dict]], names: dict[int, str]
) -> Iterator[Record]:
    while chunk := list(islice(rows, CHUNK)):
        passages = Passage.objects.filter(item__in=[row[0] for row in chunk])
        marks = final_marks(passages)
        read = defaultdict(list)
        for pk, item, start, end in passages.order_by("start").values_list(
            "pk", "item", "start", "end"
        ):
            if pk in marks:
                read[item].append((start, end, marks[pk]))
        for pk, external_id, text, meta in chunk:
            record = Record(text, id=external_id or str(pk), meta=meta)
            found = [mark for _, _, some in read[pk] for mark in some]
            if read[pk] and project.task == "spans":
                record.spans = sorted(
                    Span(start or 0, end or 0, names[label])
                    for label, start, end in found
                )
                ranges = _joined([(start, end) for start, end, _ in read[pk]])
                record.read = None if ranges == [(0, len(text))] else ranges
            elif read[pk]:
                record.labels = [names[mark.label] for mark in found]
            yield record


def _joined(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in ranges:
        touches = joined and joined[-1][1] == start
        joined.append((joined.pop()[0] if touches else start, end))
    return joined
