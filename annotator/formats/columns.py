"""Which columns of a table, or keys of an object, hold the text, label and id."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from annotator.formats.cells import as_text, holds_spans, unpack
from annotator.formats.notes import listed, quoted
from annotator.formats.source import Source

Fields = dict[str, Any]

# In order of preference.
TEXT_NAMES = (
    *("text", "texto", "texte", "sentence", "utterance", "content", "body"),
    *("message", "review", "tweet", "comment", "document", "description", "data"),
)
LABEL_NAMES = (
    *("labels", "label", "cats", "class", "intent", "category", "categories"),
    *("sentiment", "topic", "topics", "tags", "tag"),
)
SPAN_NAMES = ("spans", "entities", "label", "labels", "annotations", "ents")
ID_NAMES = ("id", "uid", "uuid", "doc id", "document id", "item id", "text id")
KNOWN_NAMES = frozenset(TEXT_NAMES + LABEL_NAMES + SPAN_NAMES + ID_NAMES)


def plain_name(name: str) -> str:
    return " ".join(re.split(r"[\s_\-\ufeff\u200b]+", name.casefold())).strip()


def find_column(names: Iterable[str], columns: Iterable[str]) -> str:
    by_plain_name = {plain_name(column): column for column in reversed([*columns])}
    return next((by_plain_name[name] for name in names if name in by_plain_name), "")


@dataclass(frozen=True)
class Layout:
    text: Sequence[str]
    id: str
    answer: str  # Labels or spans, whichever the project takes.
    other_answer: str  # The other kind: reported, and never shown as metadata.
    ignored: Sequence[str]


def choose_layout(
    columns: Sequence[str],
    sample: Sequence[Fields],
    source: Source,
    *,
    text: Sequence[str] = (),
    answered: bool = False,
) -> Layout:
    options = source.options
    source.choices.columns = list(columns)
    text = text or [asked_for(name, columns, source) for name in options.text_columns]
    ignored = [asked_for(name, columns, source) for name in options.ignored_columns]
    free = [column for column in columns if column not in (*text, *ignored)]
    if options.id_column is None:
        id_column = find_column(ID_NAMES, free)
    else:
        id_column = asked_for(options.id_column, columns, source)
    labels, spans = answer_columns(free, sample)
    answer, other = (spans, labels) if source.task == "spans" else (labels, spans)
    if source.task == "spans" and plain_name(other) not in ("labels", "label", "cats"):
        other = ""  # Such as "category": worth showing beside the text.
    if answered:
        answer = other = ""
    else:
        if options.label_column is not None:
            answer = asked_for(options.label_column, columns, source)
        source.choices.answer_columns = list(columns)
        source.choices.label_column = answer
    if not text:
        free = [column for column in free if column not in (id_column, answer, other)]
        text = [_text_column(free, sample, source)]
    layout = Layout(text, id_column, answer, "" if other == answer else other, ignored)
    _announce(layout, source)
    return layout


def asked_for(name: str, columns: Sequence[str], source: Source) -> str:
    if not name or name in columns:
        return name
    if column := find_column([plain_name(name)], columns):
        return column
    raise source.error(
        None, f"it has no column {quoted(name)}", f"Choose from {listed(columns)}"
    )


def answer_columns(columns: list[str], sample: Sequence[Fields]) -> tuple[str, str]:
    with_spans = [c for c in columns if any(holds_spans(row.get(c)) for row in sample)]
    with_none = [
        column
        for column in columns
        if all(unpack(row.get(column)) in (None, "", []) for row in sample)
    ]
    spans = (
        find_column(SPAN_NAMES, with_spans)
        or next((column for column in with_spans if column != "read"), "")
        or find_column(SPAN_NAMES, with_none)
    )
    return find_column(LABEL_NAMES, [c for c in columns if c not in with_spans]), spans


def _text_column(columns: list[str], sample: Sequence[Fields], source: Source) -> str:
    if column := find_column(["text"], columns):
        return column
    letters = {column: _letters(column, sample) for column in columns}
    most = max(letters.values(), default=0)
    # A sparse "comment" is not the text if another column says far more.
    wordy = [column for column in columns if 4 * letters[column] >= most]
    if column := find_column(TEXT_NAMES, wordy):
        return column
    if not most:
        headless = "no header and " if source.choices.header_line == 0 else ""
        raise source.error(
            None,
            f"it has {headless}no text column",
            f"Name one “text”, or choose from {listed(source.choices.columns)}",
        )
    source.notes.say("No column is named “text”, so the wordiest one was taken.")
    return max(columns, key=letters.__getitem__)


def _letters(column: str, sample: Sequence[Fields]) -> int:
    values = {
        as_text(v)[:500] for row in sample if isinstance(v := row.get(column), str)
    }
    return sum(sum(map(str.isalpha, value)) for value in values)


def _announce(layout: Layout, source: Source) -> None:
    choices = source.choices
    choices.text_columns = list(layout.text)
    choices.id_column = layout.id
    kind = "spans" if source.task == "spans" else "labels"
    parts = [f"Took the text from {quoted(*layout.text)}"]
    if layout.answer:
        parts.append(f"{kind} from {quoted(layout.answer)}")
    if layout.id:
        parts.append(f"ids from {quoted(layout.id)}")
    source.notes.say(", ".join(parts) + ".")
