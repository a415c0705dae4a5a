"""What any input must give: clean records, or a refusal in plain words."""

import io
import zipfile
from contextlib import suppress

from annotator.formats.records import UNSTORABLE, FormatError, Record, Span
from annotator.formats.writing import WRITERS
from modeling.matching import PatternError, find_pattern
from tests.formats.reading_helpers import read, write, zip_of

TASKS = ("classify", "multilabel", "spans")
TEXT = 'Anna 😀 went to Oslo,\r\n"twice" in 2024.'


def assert_clean(content, name, task):
    with suppress(FormatError):
        result = read(content, name, task, ocr=False)
        assert not UNSTORABLE.search(result.notes + "".join(map(str, result.errors)))
        for record in result.records:
            assert record.text.strip()
            labels = record.labels or [span.label for span in record.spans or ()]
            assert all(label and label == label.strip() for label in labels)
            assert not UNSTORABLE.search(
                "".join([record.text, record.id or "", *labels])
            )
            edges = [edge for span in record.spans or () for edge in span[:2]]
            assert [0, *edges, len(record.text)] == sorted(
                [0, *edges, len(record.text)]
            )


def assert_matches_or_refuses(pattern):
    with suppress(PatternError):
        edges = [edge for mark in find_pattern(pattern, 1, TEXT) for edge in mark[1:]]
        assert [0, *edges, len(TEXT)] == sorted([0, *edges, len(TEXT)])


def valid_files():
    """(name, task, content) for each format that we write."""
    spans = [Span(0, 4, "person"), Span(15, 19, "town")]
    answers = {
        "classify": {"labels": ["a"]},
        "multilabel": {"labels": ["a", "b, c"]},
        "spans": {"spans": spans},
    }
    for task, answer in answers.items():
        records = [
            Record(TEXT, "1", meta={"shop": "Riga"}, **answer),
            Record(TEXT.upper(), "2", **answer),
        ]
        for format, writer in WRITERS.items():
            if task in writer.tasks and not writer.is_heavy:
                yield f"a{writer.suffix}", task, write(records, format, task)[0]


def members_of(content):
    """A zip's files by name. Any other file is its own only member, with no name."""
    if not content.startswith(b"PK"):
        return {"": content}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_member(members, name, content):
    """Damage to a zip's bytes stops at its checksums, so it is packed anew."""
    return zip_of(members | {name: content}) if name else content
