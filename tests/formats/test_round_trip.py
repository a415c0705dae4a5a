"""Export then import gives the same texts and labels, whatever they hold."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.formats.records import Record, Span
from annotator.formats.writing import WRITERS
from tests.formats.reading_helpers import read, write

AWKWARD = [
    *"\"',;|\t\r\n #=+-@[]{}\\<&\f\x1f\x85\u2028\ufeff😀é",
    "\r\n",
    "_x000D_",
    "text",
]
characters = st.characters(codec="utf-8", exclude_characters="\0")
texts = st.lists(st.sampled_from(AWKWARD) | characters, min_size=1, max_size=12).map(
    "".join
)
texts = texts.filter(lambda text: text.replace("\ufeff", "").strip())
names = texts.map(str.strip)
words = names.map(lambda name: "_".join(name.split()))

WRITE_ONLY = ("spacy", "register", "text")
ONE_WORD_LABELS = ("conll", "brat", "fasttext")
LOSES_SPACING = ("conll", "fasttext")


@st.composite
def records(draw, task, labels):
    text = draw(texts)
    if task != "spans":
        most = 1 if task == "classify" else 3
        return Record(
            text, labels=draw(st.lists(labels, min_size=1, max_size=most, unique=True))
        )
    edges = sorted(draw(st.sets(st.integers(0, len(text)), max_size=6)))
    pairs = zip(edges[::2], edges[1::2], strict=False)
    trimmed = [
        (a, b) for a, b in pairs if text[a:b] == text[a:b].strip().strip("\ufeff")
    ]
    return Record(text, spans=[Span(a, b, draw(labels)) for a, b in trimmed])


def contents(record, *, spacing):
    def seen(text):
        return text if spacing else "".join(text.replace("\ufeff", "").split())

    spans = [
        (seen(record.text[:start]), seen(record.text[start:end]), label)
        for start, end, label in record.spans or ()
    ]
    return seen(record.text), record.labels, record.spans is None, spans


@pytest.mark.parametrize(
    ("format", "task"),
    [(f, task) for f in WRITERS if f not in WRITE_ONLY for task in WRITERS[f].tasks],
)
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(data=st.data())
def test_texts_and_labels_survive(format, task, data):
    labels = words if format in ONE_WORD_LABELS else names
    written = data.draw(st.lists(records(task, labels), min_size=1, max_size=4))

    file, _ = write(written, format, task)
    result = read(file, "export" + WRITERS[format].suffix, task)

    spacing = format not in LOSES_SPACING
    assert not result.errors
    assert [contents(record, spacing=spacing) for record in result.records] == [
        contents(record, spacing=spacing) for record in written
    ]
