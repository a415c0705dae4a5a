"""WebAnno TSV 3, which INCEpTION writes. Its offsets are UTF-16 units."""

import re
from collections.abc import Iterator

from annotator.formats import limits
from annotator.formats.notes import listed, quoted
from annotator.formats.offsets import Utf16
from annotator.formats.records import Record, Span
from annotator.formats.source import Source

_TOKEN_LINE = re.compile(r"\d+-\d+(?:\.\d+)?\t(\d{1,9})-(\d{1,9})\t")
_VALUE = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_GRAMMAR = {"POS", "Lemma", "Token", "MorphologicalFeatures", "Stem"}


def recognises(head: str) -> bool:
    return head.lstrip().startswith("#FORMAT=WebAnno TSV 3")


def read(source: Source) -> Iterator[Record]:
    lines = re.split(r"\r\n|[\r\n]", source.whole_text())
    layer, column = _span_column(lines, source)
    parts: list[str] = []
    length = 0  # Of `parts`, in UTF-16 units.
    sentence: list[str] = []
    spans: dict[object, Span] = {}
    for number, line in enumerate(lines, 1):
        if line.startswith("#Text="):
            sentence.append(_unescape(line.removeprefix("#Text=")))
        elif token := _TOKEN_LINE.match(line):
            start, end = int(token[1]), int(token[2])
            if start > 2 * limits.MAX_ITEM_CHARACTERS:
                raise source.too_long(number)
            if sentence:
                gap, text = start - length, "\n".join(sentence)
                if gap < 0:
                    raise source.error(
                        number, "its offsets do not fit the text", "Export it again"
                    )
                parts += [" " if gap == 1 else "\n" * gap, text]
                length, sentence = start + Utf16(text).to_units(len(text)), []
            cells = line.split("\t")[3:]
            cell = cells[column] if 0 <= column < len(cells) else "_"
            for at, (value, group) in enumerate(_VALUE.findall(cell)):
                if value != "_":
                    label = layer if value == "*" else _unescape(value)
                    key = group or (number, at)
                    first = spans.get(key, Span(start, end, label))
                    spans[key] = Span(
                        min(first.start, start), max(first.end, end), label
                    )
        elif line.strip() and not line.startswith("#"):
            raise source.error(number, "this is not a token's line", "Export it again")
    text = "".join(parts)
    points = Utf16(text).to_points
    found = [Span(points(a), points(b), label) for a, b, label in spans.values()]
    yield Record(text, id=source.name, spans=found if column >= 0 else None)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)


def _span_column(lines: list[str], source: Source) -> tuple[str, int]:
    """The layer to read and the column of its labels, or -1 if there is none."""
    columns: dict[str, int] = {}
    width = 0
    for line in lines:
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            kind, *features = line[6:].rstrip("\t |").split("|")
            layer = kind.rpartition(".")[2]
            if line.startswith("#T_SP="):
                for at, feature in enumerate(features or [""]):
                    columns[f"{layer}|{feature}"] = width + at
            else:
                source.notes.say(
                    f"Left out the relations or chains of {quoted(layer)}."
                )
            width += max(len(features), 1)
    source.choices.answer_columns = list(columns)
    chosen = source.options.label_column or max(columns, key=_promise, default="")
    if not chosen:
        return "", -1
    if chosen not in columns:
        raise source.error(
            None, f"it has no layer {quoted(chosen)}", f"Choose from {listed(columns)}"
        )
    source.choices.label_column = chosen
    others = [name for name in columns if name != chosen]
    left = f", and left out {listed(others)}" if others else ""
    source.notes.say(f"Took the spans from {quoted(chosen)}{left}.")
    return chosen.partition("|")[0], columns[chosen]


def _promise(column: str) -> tuple[bool, bool, bool]:
    layer, _, feature = column.partition("|")
    return layer not in _GRAMMAR, layer == "NamedEntity", feature in ("value", "label")
