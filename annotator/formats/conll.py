"""CoNLL: a token and its tag on each line, and an empty line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from annotator.formats import limits
from annotator.formats.export import Export, one_word_names, without_overlaps
from annotator.formats.notes import listed, quoted
from annotator.formats.records import BadRow, FormatError, Record, Row, Span
from annotator.formats.source import Source
from annotator.formats.tokens import TAG, Token, join_tokens, tagged_tokens

DOCUMENT_START = "-DOCSTART-"
LONGEST_BLOCK = 200  # Tokens. A longer item is written sentence by sentence.
SENTENCE_ENDS = frozenset(".!?。！？")
_NO_TOKEN = re.compile(  # The start of a document, or a header.
    rf"{DOCUMENT_START}|(?i:(token|word)s?\s(.*\s)?(ner_)?(tag|label|ner)s?\s*$)"
)


def recognises(head: str) -> bool:
    rows = [_cells(line) for line in head.splitlines()[:300] if _is_token(line)]
    tags = [row[-1] for row in rows if len(row) > 1 and TAG.fullmatch(row[-1])]
    even = len({len(row) for row in rows[:-1]}) <= 2
    return even and "O" in tags and len(tags) >= 0.9 * len(rows)


def _cells(line: str) -> list[str]:
    cells = line.strip(" \t\r\n").split("\t" if "\t" in line.strip() else " ")
    return [word for cell in cells if (word := cell.strip(" "))]


def _is_token(line: str) -> bool:
    if line.startswith("#"):  # A comment, unless it has a tag.
        cells = _cells(line)
        return len(cells) > 1 and (cells[-1] == "O" or cells[-1][1:2] == "-")
    return bool(line.strip()) and not _NO_TOKEN.match(line)


def read(source: Source) -> Iterator[Row]:
    whole = source.options.split == "file"
    source.choices.split = "file" if whole else "line"
    source.notes.say(f"Made an item of each {'document' if whole else 'sentence'}.")
    for _, rows in groupby(_sentences(source), key=lambda pair: pair[0]):
        sentences = (row for _, row in rows)
        yield from _document(sentences) if whole else sentences


def _sentences(source: Source) -> Iterator[tuple[int, Row]]:
    """Each sentence, with the number of its document."""
    word_column, tag_column = _columns(source)
    rows: list[list[str]] = []
    document = start = 0

    def sentence() -> Row:
        try:
            words = [row[word_column] for row in rows]
            if any(len(row) < 2 for row in rows):
                raise IndexError
            tags = [row[tag_column] for row in rows]
            text, spans = join_tokens(words, tags, untyped="ENTITY")
        except IndexError:
            return source.error(start, "a token of this sentence has no tag", "Add it")
        except BadRow as fault:
            return source.error(start, *fault.args)
        return Record(text, spans=spans, line=start)

    for number, line in enumerate(source.lines(), 1):
        if _is_token(line):
            start = start if rows else number
            rows.append(_cells(line))
            if len(rows) > limits.MAX_ITEM_CHARACTERS // 2:
                raise source.too_long(start)
        elif not line.startswith("#"):
            if rows:
                yield document, sentence()
            rows = []
            document += line.startswith(DOCUMENT_START)
    if rows:
        yield document, sentence()


def _columns(source: Source) -> tuple[int, int]:
    lines = source.head.splitlines()[:2000]
    rows = [_cells(line) for line in lines if _is_token(line)]
    width = max(map(len, rows), default=2)
    full = [row for row in rows if len(row) == width]
    numbered = width > 2 and len(full) > 1 and all(row[0].isdigit() for row in full)
    tagged = [
        str(column + 1)
        for column in range(1, width)
        if 2 * sum(bool(TAG.fullmatch(row[column])) for row in full) >= len(full)
    ]
    if not tagged:
        raise source.error(
            None, "no column holds tags", "Use tags such as O, B-PLACE and I-PLACE"
        )
    chosen = source.options.label_column or tagged[-1]
    if chosen not in tagged:
        raise source.error(
            None, f"column {quoted(chosen)} holds no tags", f"Choose {listed(tagged)}"
        )
    source.choices.answer_columns, source.choices.label_column = tagged, chosen
    if len(tagged) > 1:
        source.notes.say(f"Columns {listed(tagged)} hold tags; took {quoted(chosen)}.")
    return int(numbered), int(chosen) - 1 - width


def _document(sentences: Iterable[Row]) -> Iterator[Row]:
    texts: list[str] = []
    spans: list[Span] = []
    at = line = 0
    for row in sentences:
        if isinstance(row, FormatError):
            yield row
            continue
        spans += [Span(s.start + at, s.end + at, s.label) for s in row.spans or ()]
        texts.append(row.text)
        at, line = at + len(row.text) + 1, line or row.line
    if texts:
        yield Record("\n".join(texts), spans=spans, line=line)


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    export.tally.say("CoNLL keeps tokens and tags, but no ids, metadata or spacing.")
    names = one_word_names(export)
    tags = {f"{p}-{old}": f"{p}-{new}" for old, new in names.items() for p in "BI"}
    for record in records:
        if record.spans is None:
            export.tally.count("Unlabelled items left out, as “O” would be untrue")
            continue
        if record.read is not None:
            export.tally.count("Partly read items, of which only that part is written")
        record = without_overlaps(record, export)
        text = record.text
        for start, end in [(0, len(text))] if record.read is None else record.read:
            for block in _blocks(list(tagged_tokens(record, start, end)), text):
                lines = [f"{text[a:b]}\t{tags.get(tag, tag)}\n" for a, b, tag in block]
                yield ("".join(lines) + "\n").encode()


def _blocks(tokens: list[Token], text: str) -> Iterator[list[Token]]:
    first = 0
    if len(tokens) > LONGEST_BLOCK:
        for index, (token, following) in enumerate(pairwise(tokens), 1):
            gap = text[token.end : following.start]
            stops = text[token.start : token.end] in SENTENCE_ENDS
            opens = not text[following.start].islower() and index - first > 5
            if following.tag[0] != "I" and ("\n" in gap or (stops and opens)):
                yield tokens[first:index]
                first = index
    if tokens:
        yield tokens[first:]
