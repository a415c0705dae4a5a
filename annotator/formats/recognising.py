"""Tell a file's format from its bytes, and from its name where they leave doubt."""

import re
import zipfile

from annotator.formats import conll, delimited, fasttext, webanno
from annotator.formats.records import FormatError
from annotator.formats.source import Source

OLD_OFFICE = b"\xd0\xcf\x11\xe0"
BY_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "csv"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".conll", ".conll03", ".iob", ".iob2", ".bio"], "conll"),
}
REMEDIES = {
    ".ann": "Import it together with its .txt file, in one folder or zip",
    **dict.fromkeys([".doc", ".rtf", ".odt", ".pages"], "Save it as DOCX or PDF"),
    **dict.fromkeys([".html", ".htm", ".xml", ".pptx"], "Save it as PDF or plain text"),
    **dict.fromkeys([".parquet", ".arrow", ".numbers"], "Save it as CSV or JSON Lines"),
    **dict.fromkeys([".tar", ".tgz", ".7z", ".rar"], "Pack it as a zip"),
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff"], "Save it as PDF"),
}


def recognise(source: Source) -> str:
    start = source.first_bytes(1024)
    if source.suffix in REMEDIES and not source.options.format:
        raise _unreadable(source)
    if start.startswith(b"%PDF-") or (source.suffix == ".pdf" and b"%PDF-" in start):
        return "pdf"
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zipped_format(source)
    if start.startswith(OLD_OFFICE):
        if source.suffix == ".docx":  # Word wraps what it encrypts in its old format.
            raise source.error(None, "a password protects it", "Save a copy without it")
        return "excel"
    if source.suffix in (".pdf", ".docx", ".xlsx", ".zip"):
        raise source.error(None, "it is empty or damaged", "Save it again")
    if len(re.findall("[\0-\x08\x0e-\x1a]", source.head)) > 2 + len(source.head) / 20:
        raise _unreadable(source)
    return _text_format(source)


def _unreadable(source: Source) -> FormatError:
    usual = "Save it as CSV, Excel, JSON, plain text, PDF or DOCX"
    return source.error(
        None, "this kind of file cannot be read", REMEDIES.get(source.suffix, usual)
    )


def _zipped_format(source: Source) -> str:
    with zipfile.ZipFile(source.file) as archive:
        names = set(archive.namelist())
        if any(entry.header_offset < 0 for entry in archive.infolist()):
            raise zipfile.BadZipFile  # Bytes are missing, which `zipfile` lets pass.
    if "word/document.xml" in names:
        return "docx"
    is_workbook = {"xl/workbook.xml", "xl/workbook.bin"} & names
    return "excel" if is_workbook or source.suffix == ".ods" else "zip"


def _text_format(source: Source) -> str:
    head, named = source.head, BY_SUFFIX.get(source.suffix)
    if webanno.recognises(head):
        return "webanno"
    if named == "json" or re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', head):
        return "json"
    if named == "conll" or (source.suffix != ".csv" and conll.recognises(head)):
        return "conll"
    if named == "csv" or delimited.has_header(head):
        return "csv"
    if fasttext.recognises(head):
        return "fasttext"
    return "csv" if source.is_alone and delimited.has_even_tabs(head) else "text"
