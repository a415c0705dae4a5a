"""A grid of cells as people keep it: titles above, empty rows, perhaps no header."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from math import inf
from statistics import median
from typing import Any, NamedTuple

from annotator.formats.columns import KNOWN_NAMES, plain_name
from annotator.formats.fields import SAMPLE_ROWS, FieldRow
from annotator.formats.notes import listed
from annotator.formats.options import Choices
from annotator.formats.records import FormatError
from annotator.formats.source import Source

Line = tuple[int, list[str]]
GridRow = Line | FormatError

TITLE_ROWS = 30  # How far down a header is looked for.


class Addition(NamedTuple):
    """Columns to put on the right of a table."""

    titles: Sequence[str]
    rows: Iterable[tuple[int, Sequence[Any]]]  # By line, in order.
    table: Choices  # How the table was read.

    def follow(self) -> Callable[[int], Sequence[Any]]:
        """Gives a line's added cells, if it has any. Ask for the lines in order."""
        taken = {column.lower() for column in self.table.columns}
        titles = [f"Handful {t}" if t in taken else t for t in self.titles]
        rows = iter(self.rows)
        due: float = self.table.header_line or 0
        cells: Sequence[Any] = titles

        def added_to(line: int) -> Sequence[Any]:
            nonlocal due, cells
            while due < line:  # Around a broken quote, two readings may differ.
                due, cells = next(rows, (inf, ()))
            return cells if due == line else ()

        return added_to


def named_rows(grid: Iterable[GridRow], source: Source) -> Iterator[FieldRow]:
    grid = (r for r in grid if isinstance(r, FormatError) or "".join(r[1]).strip())
    first = list(islice(grid, SAMPLE_ROWS))
    sample = [row for row in first if not isinstance(row, FormatError)]
    header_line = source.options.header_line
    if header_line is None:
        header_line = _header_line(sample, source)
    source.choices.header_line = header_line
    header = next((cells for line, cells in sample if line == header_line), [])
    if header_line and not header:
        raise source.error(header_line, "there is no header here", "Name another line")
    if sample and not header:
        source.notes.say("Found no header, so the columns are called A, B and so on.")
    header_end = _header_end(sample, header_line)
    body = [cells for line, cells in sample if line > header_end]
    names = _column_names(header, body)
    width = len(names)
    spacers = [
        name
        for name, title, *values in zip(
            names, *(c + [""] * width for c in [header, *body]), strict=False
        )
        if not title.strip() and not any(values)
    ]
    for row in chain(first, grid):
        if isinstance(row, FormatError):
            yield row
            continue
        line, cells = row
        if line <= header_end:
            if line < header_line:
                source.count("Rows above the header passed over", line)
            elif line > header_line:
                source.count("Further rows of the header passed over", line)
        elif cells == header:
            source.count("Repeats of the header passed over", line)
        elif len(cells) > width and _overflows(cells, width):
            yield source.error(
                line,
                f"it has {len(cells)} cells, and the table has {width} columns",
                "Put quotes around a text that holds the separator",
            )
        else:
            if header and len(cells) < width:
                source.count("Rows with too few cells, so check them", line)
            fields = dict(zip_longest(names, cells[:width], fillvalue=""))
            for name in spacers:
                if not fields[name]:
                    del fields[name]
            yield line, fields


def _header_end(sample: Sequence[Line], header_line: int) -> int:
    """Qualtrics puts two more rows under the header: the questions, then its ids."""
    ends = (line for line, cells in sample[:3] if cells[0].startswith('{"ImportId"'))
    return next(ends, header_line) if header_line else 0


def _overflows(cells: list[str], width: int) -> bool:
    """Spare empty cells are harmless, unless a comma cut a sentence: `Late, again,`."""
    is_cut = any(cell[:1] == " " and cell.strip() for cell in cells[1:])
    return is_cut or bool("".join(cells[width:]).strip())


def _header_line(sample: Sequence[Line], source: Source) -> int:
    """The line of the header, or 0 if there is none."""
    options = source.options
    asked = [*options.text_columns, *options.label_columns]
    asked += [options.label_column or "", options.id_column or ""]
    sure = {"text"} | {plain_name(name) for name in asked if len(name) > 1}
    best, most, widest = 0, 0, 0
    for line, cells in sample[:TITLE_ROWS]:
        names = {plain_name(cell[:100]) for cell in cells} - {""}
        known = len(names & KNOWN_NAMES) + len(names & sure)
        # "comment" under an unknown header of the same width is only a value.
        if known > most and (len(names) > widest or (known > 1 and most < 2)):
            best, most = line, known
        widest = max(widest, len(names))
    if best or not sample:
        return best
    usual = median(_filled(cells) for _, cells in sample)
    at = next(i for i, (_, cells) in enumerate(sample) if 2 * _filled(cells) > usual)
    line, cells = sample[at]
    if _looks_like_header(cells, [cells for _, cells in sample[at + 1 :]]):
        source.notes.say(
            f"Took line {line} as the header: {listed(filter(None, cells), most=3)}. "
            "If it is an item, set the header row to 0."
        )
        return line
    return 0


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _looks_like_header(cells: list[str], below: list[list[str]]) -> bool:
    if not below:
        return False
    stands_out = False
    for title, *values in zip_longest(cells, *below, fillvalue=""):
        values = [value for value in values if value.strip()]
        if not title.strip() or not values:
            continue
        if title in values or not _has_letters(title):
            return False
        words = median(len(value.split()) for value in values)
        is_name = len(title.split()) <= 3 and not re.search(r"[.!?。！？]\s*$", title)
        stands_out |= (
            not any(map(_has_letters, values))
            or (len(values) > 5 and 3 * len(set(values)) <= len(values))
            or (is_name and (len(title.split()) == 1 or words > 5))
        )
    return stands_out


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _column_names(header: list[str], body: list[list[str]]) -> list[str]:
    width = len(header) or max(map(len, body), default=0)
    names: dict[str, None] = {}
    for index, title in zip_longest(range(width), header, fillvalue=""):
        name = base = " ".join(str(title).split()) or column_letters(int(index))
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


def column_letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum(26**i * (ord(c) - ord("A") + 1) for i, c in enumerate(letters[::-1]))
