"""spaCy's DocBin, ready for `spacy train`."""

from collections.abc import Iterable, Iterator

from annotator.formats.export import Export
from annotator.formats.records import Record
from annotator.formats.tokens import Token, tagged_tokens


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    vocab = Vocab()
    docs = DocBin(attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True)
    for record in records:
        words, spaces = _words_and_spaces(record)
        doc = Doc(vocab, words=words, spaces=spaces)
        doc.user_data.update(record.extra, id=record.id)
        if record.labels is not None:
            doc.cats = {name: float(name in record.labels) for name in export.labels}
        if record.spans is not None:
            found = [doc.char_span(a, b, label) for a, b, label in _trimmed(record)]
            read = [(0, len(record.text))] if record.read is None else record.read
            tagged = {token.i for span in found if span for token in span}
            outside = [
                doc[token.i : token.i + 1]
                for token in doc
                if token.i not in tagged and any(a <= token.idx < b for a, b in read)
            ]
            # Unread tokens are "missing", from which spaCy learns nothing.
            doc.set_ents([s for s in found if s], outside=outside, default="missing")
        docs.add(doc)
    if export.meta_keys:
        export.tally.say("Metadata was left out; ids are in each Doc's user_data.")
    yield docs.to_bytes()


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
