"""Word's DOCX: paragraphs and tables in order, as if all changes were accepted.

The XML is read directly, since python-docx passes over tracked insertions, content
controls and text boxes, and repeats merged cells.
"""

import zipfile
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import ParseError, iterparse

from annotator.formats.office import check_text_size
from annotator.formats.records import Record
from annotator.formats.source import Source

PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
JOINTS = {"p": "", "tc": "\n", "tr": "\t", "txbxContent": "\n"}
CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Removed text, a second copy for old programs, tab stops, and reading aids.
HIDDEN = {"del", "moveFrom", "Fallback", "pPr", "rt"}


def read(source: Source) -> Iterator[Record]:
    paragraphs: list[str] = []
    with zipfile.ZipFile(source.file) as archive:
        check_text_size(archive, source)
        names = archive.namelist()
        for part in filter(names.__contains__, PARTS):
            try:
                with archive.open(part) as xml:
                    paragraphs += _paragraphs(xml)
            except ParseError:
                raise source.error(None, "it is damaged", "Save it again") from None
    if any(
        n.startswith(("word/header", "word/footer", "word/comments")) for n in names
    ):
        source.notes.say("Left out Word's page headers, footers and comments.")
    if not paragraphs:
        raise source.error(None, "it has no text", "If it is a scan, save it as PDF")
    whole = source.options.split not in ("line", "paragraph")
    source.choices.split = "file" if whole else "paragraph"
    source.notes.say(f"Made an item of each {source.choices.split}.")
    if whole:
        yield Record("\n".join(paragraphs), id=source.name)
        return
    for number, text in enumerate(paragraphs, 1):
        yield Record(text, id=f"{source.name}#{number}", line=number)


def _paragraphs(xml: IO[bytes]) -> list[str]:
    """A table's row counts as one paragraph, with tabs between its cells."""
    open_blocks: list[list[str]] = [[]]
    hidden = 0
    for event, element in iterparse(xml, events=("start", "end")):
        name = element.tag.rpartition("}")[2]
        if name in HIDDEN:
            hidden += 1 if event == "start" else -1
        elif hidden:
            continue
        elif event == "start":
            if name in JOINTS:
                open_blocks.append([])
        elif name in JOINTS:
            if (text := JOINTS[name].join(open_blocks.pop())).strip():
                open_blocks[-1].append(f"\n{text}\n" if name == "txbxContent" else text)
            element.clear()
        elif name == "t":
            open_blocks[-1].append(element.text or "")
        elif name in CHARACTERS:
            open_blocks[-1].append(CHARACTERS[name])
    return open_blocks[0]
