"""Which columns of a table, or keys of an object, hold the text, label and id."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from annotator.formats.cells import as_text, holds_spans, unpack
from annotator.formats.label_columns import (
    LabelColumns,
    count_ticks,
    holds_ticks,
    is_blank,
)
from annotator.formats.notes import listed, quoted
from annotator.formats.source import Source

Fields = dict[str, Any]

# In order of preference.
TEXT_NAMES = (
    *("text", "texto", "texte", "sentence", "utterance", "content", "body"),
    *("message", "review", "tweet", "comment", "document", "description", "data"),
)
SPELT_OUT_NAMES = ("label text", "label name")
LABEL_NAMES = (
    "handful label",  # Added to a user's own sheet, beside their older "label".
    *("labels", "label", "cats", "class", "intent", "category", "categories"),
    *("sentiment", "topic", "topics", "tags", "tag"),
    *SPELT_OUT_NAMES,
)
SPAN_NAMES = ("spans", "entities", "label", "labels", "annotations", "ents")
ID_NAMES = ("id", "uid", "uuid", "doc id", "document id", "item id", "text id")
KNOWN_NAMES = frozenset(TEXT_NAMES + LABEL_NAMES + SPAN_NAMES + ID_NAMES)
_NUMBERED_LABEL = re.compile(r"(label|tag|topic|category|class|intent) ?(\(?\d+\)?)?")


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
    several: LabelColumns | None  # In place of `answer`.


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
        taken = (id_column, answer, other, *options.label_columns)
        text = [_text_column([c for c in free if c not in taken], sample, source)]
    several = None
    if not answered and source.task != "spans":
        free = [column for column in free if column not in (*text, id_column, other)]
        with_text = [row for row in sample if row.get(text[0])]  # Not a row of totals.
        several = _label_columns(free, answer, with_text, source)
        source.choices.label_column = answer = "" if several else answer
        _refuse_unnamed_ticks(answer, sample, source)
    if not answered and not options.text_columns:
        _refuse_a_word_per_row(text[0], columns, sample, source)
    other = "" if other == answer else other
    layout = Layout(text, id_column, answer, other, ignored, several)
    _announce(layout, source)
    return layout


def _label_columns(
    columns: list[str], answer: str, sample: Sequence[Fields], source: Source
) -> LabelColumns | None:
    """`columns` are those with no other use; `answer` would be the one label column."""
    if names := source.options.label_columns:
        asked = [asked_for(name, source.choices.columns, source) for name in names]
        ticked = [column for column in asked if holds_ticks(column, sample)]
        rest = [column for column in asked if column not in ticked]
        is_blank_only = all(is_blank(column, sample) for column in rest)
        if is_blank_only and (ticked or not _is_numbered_label(asked[0], asked)):
            return LabelColumns(ticked, unseen=rest)
        return LabelColumns(ticked, naming=rest)
    if source.options.label_column is not None:
        return None
    others = [column for column in columns if column != answer]
    blank = [column for column in others if is_blank(column, sample)]
    ticked = [column for column in others if holds_ticks(column, sample)]
    numbered = [c for c in columns if _is_numbered_label(c, columns)]
    if len(ticked) > 1:
        # Among many other columns, "verified" and "is_retweet" are no labels.
        is_sure = not answer and 2 * len(ticked) > len(others) - len(blank)
        fits = all(count_ticks(ticked, row) < 2 for row in sample)
        if is_sure and (fits or source.task == "multilabel"):
            return LabelColumns(ticked, unseen=blank)
        _offer(ticked, source)
    elif len(numbered) > 1:
        if source.task == "multilabel" and answer in ("", *numbered):
            return LabelColumns(naming=numbered)
        _offer(numbered, source)
    elif others and not answer and not source.depth:
        source.notes.say("No column was taken as labels. If one holds them, choose it.")
    return None


def _is_numbered_label(column: str, columns: list[str]) -> bool:
    """Is it one of "Tag", "Tag 2", "Tag 3"? A lone "Category" beside them is not."""
    kinds = [m[1] for c in columns if (m := _NUMBERED_LABEL.fullmatch(plain_name(c)))]
    match = _NUMBERED_LABEL.fullmatch(plain_name(column))
    return bool(match and kinds.count(match[1]) > 1)


def _offer(columns: list[str], source: Source) -> None:
    several = " in a project with several labels per item" * (source.task == "classify")
    source.notes.say(
        f"{listed(columns)} were not read together as labels. If that is what they "
        f"are, choose each as a label column{several}."
    )


def _refuse_unnamed_ticks(
    column: str, sample: Sequence[Fields], source: Source
) -> None:
    """[0, 1, 0] is not the labels "0" and "1", though [0, 1] may be."""
    lists = [v for row in sample if isinstance(v := unpack(row.get(column)), list)]
    are_ticks = all(tick in (0, 1) for ticks in lists for tick in ticks)
    if are_ticks and any(len(set(ticks)) < len(ticks) for ticks in lists):
        raise source.error(
            None,
            f"{quoted(column)} holds lists of 0 and 1, and does not name the labels",
            "Give lists of names, or a column for each label",
        )


def _refuse_a_word_per_row(
    text: str, columns: Sequence[str], sample: Sequence[Fields], source: Source
) -> None:
    if any(" " in str(row.get(text)).strip() for row in sample):
        return
    for column in columns:
        tags = {str(row.get(column) or "")[:2] for row in sample} - {""}
        if {"O"} < tags <= {"O", "B-", "I-", "E-", "S-", "L-", "U-"}:
            raise source.error(
                None,
                f"it has a word on each row, with its tag in {quoted(column)}",
                "Save it as CoNLL: a word, a tab and its tag on each line, and an "
                "empty line after each sentence",
            )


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
    labels = find_column(LABEL_NAMES, [c for c in columns if c not in with_spans])
    if all(str(row.get(labels)).isdigit() for row in sample):
        labels = find_column(SPELT_OUT_NAMES, columns) or labels
    return labels, spans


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
    if layout.several:
        choices.label_columns = layout.several.titles
        parts.append(f"labels from the columns {listed(layout.several.titles)}")
    if layout.answer:
        parts.append(f"{kind} from {quoted(layout.answer)}")
    if layout.id:
        parts.append(f"ids from {quoted(layout.id)}")
    source.notes.say(", ".join(parts) + ".")
