"""spaCy's DocBin, ready for `spacy train`."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any

from annotator.formats.export import Export, batched, blocks_of, without_overlaps
from annotator.formats.records import Record
from annotator.formats.tokens import Token, tagged_tokens

DOCS_AT_ONCE = 1000
# The fields of a DocBin that grow with each Doc, and how MessagePack begins each.
_BYTES, _LIST = b"\xc6", b"\xdd"
_GROWING = {
    **dict.fromkeys(["tokens", "spaces", "lengths"], _BYTES),
    **dict.fromkeys(["cats", "flags", "span_groups", "user_data"], _LIST),
}


def write(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    if export.meta_keys:
        export.tally.say("Metadata was left out; ids are in each Doc's user_data.")
    compressor = zlib.compressobj()
    yield from map(compressor.compress, _joined(records, export))
    yield compressor.flush()


def _joined(records: Iterable[Record], export: Export) -> Iterator[bytes]:
    """Small DocBins, joined field by field on disk: a large one takes 3 kB a Doc."""
    from srsly.msgpack import Packer

    packer = Packer(use_bin_type=True)
    sizes: Counter[str] = Counter()
    strings: set[str] = set()
    with ExitStack() as stack:
        files = {name: stack.enter_context(TemporaryFile()) for name in _GROWING}
        for batch in batched(records, DOCS_AT_ONCE):
            fields = _fields_of(batch, export)
            strings.update(fields["strings"])
            for name, file in files.items():
                value = fields[name]
                sizes[name] += len(value)
                is_list = _GROWING[name] == _LIST
                file.writelines(map(packer.pack, value) if is_list else [value])
        fields = _fields_of([], export) | {"strings": sorted(strings)}
        yield packer.pack_map_header(len(fields))
        for name, value in fields.items():
            yield packer.pack(name)
            if name in files:
                yield _GROWING[name] + sizes[name].to_bytes(4)
                yield from blocks_of(files[name])
            else:
                yield packer.pack(value)


def _fields_of(records: list[Record], export: Export) -> dict[str, Any]:
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab
    from srsly import msgpack_loads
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
    return msgpack_loads(zlib.decompress(docs.to_bytes()))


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
