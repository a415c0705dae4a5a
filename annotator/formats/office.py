"""What Word and Excel files share: each is a zip of XML."""

import zipfile

from annotator.formats import limits
from annotator.formats.source import Source


def check_text_size(archive: zipfile.ZipFile, source: Source) -> None:
    entries = archive.infolist()
    size = sum(e.file_size for e in entries if e.filename.endswith((".xml", ".bin")))
    source.unpacked.size += size
    source.check_unpacked()
    if size > limits.MAX_DOCUMENT_BYTES:
        raise source.error(
            None,
            f"it unpacks to more than {limits.in_words(limits.MAX_DOCUMENT_BYTES)}",
            "Save it in parts, or as CSV or plain text",
        )
