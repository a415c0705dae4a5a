"""Plain text: an item per line, paragraph or file."""

import re
from collections.abc import Iterator

from annotator.formats import limits
from annotator.formats.options import Split
from annotator.formats.records import Record
from annotator.formats.source import Source


def read(source: Source) -> Iterator[Record]:
    split = source.options.split or _usual_split(source)
    if split == "page":
        split = "file"
    source.choices.split = split
    source.notes.say(f"Made an item of each {split}.")
    if split == "file":
        yield Record(source.whole_text(), id=source.name)
    elif split == "paragraph":
        yield from _paragraphs(source)
    else:
        for number, line in enumerate(source.lines(), 1):
            if not line.isspace():
                yield Record(line.rstrip("\r\n"), line=number)


def _usual_split(source: Source) -> Split:
    if not source.is_alone:
        return "file"
    blocks = re.split(r"\n\s*\n", source.head.strip())
    wrapped = sum("\n" in block for block in blocks)
    # One stray blank line in a list of items does not make paragraphs of it.
    return "paragraph" if len(blocks) > 2 and 2 * wrapped >= len(blocks) else "line"


def _paragraphs(source: Source) -> Iterator[Record]:
    lines: list[str] = []
    start = size = 0
    for number, line in enumerate(source.lines(), 1):
        if not line.isspace():
            if not lines:
                start, size = number, 0
            lines.append(line.rstrip("\r\n"))
            size += len(line)
            if size > limits.MAX_ROW_CHARACTERS:
                raise source.too_long(start)
        elif lines:
            yield Record("\n".join(lines), line=start)
            lines = []
    if lines:
        yield Record("\n".join(lines), line=start)
