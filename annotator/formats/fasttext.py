"""fastText: `__label__name` words, and the text, on one line."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from annotator.formats.export import Export, one_word_names
from annotator.formats.records import Record
from annotator.formats.source import Source

PREFIX = "__label__"
_LABEL = re.compile(rf"(?<!\S){PREFIX}(\S+)[ \t]?")
_LINE_BREAK = re.compile(r"\r\n|[\r\n]")


def recognises(head: str) -> bool:
    return bool(re.search(rf'(?m)^"?{PREFIX}\S|\s{PREFIX}\S+\s*$', head))


def read(source: Source) -> Iterator[Record]:
    for number, line in _lines(source):
        if line.strip():
            labels = list(dict.fromkeys(_LABEL.findall(line)))
            yield Record(
                _LABEL.sub("", line).strip(), labels=labels or None, line=number
            )


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    lines = source.lines()
    number = 1
    for line in lines:
        if line.startswith('"' + PREFIX):  # doccano quotes its lines as in CSV.
            reader = csv.reader(chain([line], lines), delimiter="\x1f", strict=True)
            try:
                yield number, next(reader)[0]
            except csv.Error:
                raise source.error(
                    number, "a quote opens here and is never closed", "Close it"
                ) from None
            number += reader.line_num
        else:
            yield number, line
            number += 1


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    export.tally.say("fastText keeps texts and labels, but no ids or metadata.")
    names = one_word_names(export)
    for record in records:
        text = _LINE_BREAK.sub(" ", record.text).replace(PREFIX, "_label_").strip()
        if text != record.text:
            export.tally.count(
                f"Texts that lost line breaks, outer spaces or a “{PREFIX}”"
            )
        if record.labels == []:
            export.tally.count("Items to which no label applies, written as unlabelled")
        labels = [PREFIX + names.get(label, label) for label in record.labels or ()]
        yield (" ".join([*labels, text]) + "\n").encode()
