"""brat standoff: a text file, and beside it an `.ann` file of its spans."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from annotator.formats.export import Export, one_word_names, whole_answers
from annotator.formats.notes import quoted
from annotator.formats.offsets import UnixLineEnds, Utf16
from annotator.formats.records import Record, Span
from annotator.formats.source import Source
from annotator.formats.text_files import file_stem, text_file
from annotator.formats.zipping import Member, zipped

# Other tools leave an empty .ann for a text that nobody has opened; we leave none.
OUR_MARK = b"# Written by Handful: an empty .ann file means that the text has no spans."

_ENTITY = re.compile(r"T\S*\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_WITHIN_A_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def read(source: Source, annotations: Source, *, empty_is_answer: bool) -> Record:
    text = source.whole_text()
    # Whoever saved or counted the text may have done so in any of these ways.
    countings: list[Callable[[int], int]] = [
        int,
        UnixLineEnds(text).to_points,
        Utf16(text).to_points,
        lambda offset: offset - 1,  # With its byte order mark.
    ]
    entities = list(_entities(annotations))
    misfits = [
        [entity for entity in entities if not _fits(text, entity[2], entity[3], count)]
        for count in countings
    ]
    best = min(range(len(countings)), key=lambda index: len(misfits[index]))
    if misfits[best]:
        line, _, _, words = misfits[best][0]
        raise annotations.error(
            line,
            f"the text does not have {quoted(words)} at these offsets",
            "Use the text as it was when it was annotated",
        )
    spans = []
    for line, label, pieces, _ in entities:
        pieces = [(countings[best](a), countings[best](b)) for a, b in pieces]
        if any(text[end:start].strip() for (_, end), (start, _) in pairwise(pieces)):
            annotations.count("Discontinuous spans left out", line)
        else:
            spans.append(Span(pieces[0][0], pieces[-1][1], label))
    if not entities and not empty_is_answer:
        annotations.count("Texts with no spans, taken as not yet read")
    answered = bool(entities) or empty_is_answer
    return Record(text, id=source.name, spans=spans if answered else None)


Pieces = list[tuple[int, int]]


def _entities(source: Source) -> Iterator[tuple[int, str, Pieces, str]]:
    for number, line in enumerate(source.lines(), 1):
        if match := _ENTITY.fullmatch(line.rstrip("\r\n")):
            pairs = (piece.split() for piece in match[2].split(";"))
            pieces = sorted((int(start), int(end)) for start, end in pairs)
            yield number, match[1], pieces, match[3] or ""
        elif re.match(r"T\d+\s", line):
            raise source.error(
                number, "this span cannot be read", "Write it as “T1⇥PLACE 0 4⇥Oslo”"
            )
        elif line.strip():
            source.count("Relations, events, attributes and notes left out")


def _fits(text: str, pieces: Pieces, words: str, count: Callable[[int], int]) -> bool:
    found = " ".join(text[count(start) : count(end)] for start, end in pieces).split()
    # Some tools write only the first line of a span that has several.
    cut = len(pieces) == 1 and "\n" in text[count(pieces[0][0]) : count(pieces[0][1])]
    expected = words.split()
    return not expected or (found[: len(expected)] if cut else found) == expected


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    export.tally.say("brat keeps no metadata.")
    return zipped(_files(records, export))


def _files(records: Iterable[Record], export: Export) -> Iterator[Member]:
    names = one_word_names(export)
    entities = "".join(names.get(label, label) + "\n" for label in export.labels)
    sections = f"\n[entities]\n{entities}\n[relations]\n\n[events]\n\n[attributes]\n"
    yield "annotation.conf", [OUR_MARK + sections.encode()]
    for number, record in enumerate(whole_answers(records, export), 1):
        yield text_file(number, record)
        if record.spans is not None:
            lines = (
                _line(index, span, names.get(span.label, span.label), record.text)
                for index, span in enumerate(record.spans, 1)
            )
            yield f"{file_stem(number, record)}.ann", ["".join(lines).encode()]


def _line(number: int, span: Span, label: str, text: str) -> str:
    pieces = list(_WITHIN_A_LINE.finditer(text, span.start, span.end))
    offsets = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
    return f"T{number}\t{label} {offsets}\t{' '.join(piece[0] for piece in pieces)}\n"
