"""The formats that a project can leave in."""

from annotator.formats import delimited, json_rows
from annotator.formats.export import Export, Writer

__all__ = ["WRITERS", "Export", "Writer"]

WRITERS = {
    "jsonl": Writer("JSON Lines", ".jsonl", "application/x-ndjson", json_rows.write),
    "csv": Writer("CSV", ".csv", "text/csv; charset=utf-8", delimited.write),
}
