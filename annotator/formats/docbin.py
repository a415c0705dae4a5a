"""spaCy's DocBin, ready for `spacy train`."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.formats.export import Export, without_overlaps
from annotator.formats.records import Record
from annotator.formats.tokens import Token, tagged_tokens


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab
    from srsly.msgpack import Packer

    vocab = Vocab()
    docs = DocBin(attrs=["ENT_IOB", "ENT_TYPE"])
    pack = Packer().pack  # DocBin would make one for each Doc, which doubles the time.
    for record in records:
        record = without_overlaps(record, export)
        words, spaces = _words_and_spaces(record)
        doc = Doc(vocab, words=words, spaces=spaces)
        if record.labels is not None:
            doc.cats = {name: float(name in record.labels) for name in export.labels}
        if record.spans is not None:
            _set_entities(doc, record)
        docs.add(doc)
        docs.user_data.append(pack({**record.extra, "id": record.id}))
    docs.store_user_data = True
    if export.meta_keys:
        export.tally.say("Metadata was left out; ids are in each Doc's user_data.")
    yield docs.to_bytes()


def _set_entities(doc: Any, record: Record) -> None:
    """Unread tokens are marked as missing, and spaCy learns nothing from those."""
    entities = [span for found in _trimmed(record) if (span := doc.char_span(*found))]
    unread = []
    if record.read is not None:
        edges = [0, *(edge for pair in record.read for edge in pair), len(record.text)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if start < end:
                unread.append(doc.char_span(start, end, alignment_mode="contract"))
    doc.set_ents(entities, missing=[span for span in unread if span])


def _trimmed(record: Record) -> Iterator[tuple[int, int, str]]:
    for start, end, label in record.spans or ():
        words = record.text[start:end]
        yield end - len(words.lstrip()), start + len(words.rstrip()), label


def _words_and_spaces(record: Record) -> tuple[list[str], list[bool]]:
    """spaCy keeps one space after a token, and makes a token of any other gap."""
    text = record.text
    words: list[str] = []
    spaces: list[bool] = []
    at = 0
    last = Token(len(text), len(text), "O")
    for start, end, _ in [*tagged_tokens(record, 0, len(text)), last]:
        if words and at < start and text[at] == " ":
            spaces[-1], at = True, at + 1
        for word in (text[at:start], text[start:end]):
            if word:
                words.append(word)
                spaces.append(False)
        at = end
    return words, spaces
