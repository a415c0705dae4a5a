"""PDF, through PDFium, and through Tesseract for pages that are only pictures."""

import io
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from annotator.formats import limits
from annotator.formats.records import PAGE_BREAK, Record
from annotator.formats.reflow import reflow
from annotator.formats.source import Source

OCR_DPI = 300
OCR_LONGEST_SIDE = 5000  # Pixels, so that a poster cannot fill the memory.
OCR_SECONDS = 120
STAMP_CHARACTERS = 100  # A scan may carry this much real text: a stamp, a page number.
GET_OCR = (
    "Install Tesseract for OCR (apt install tesseract-ocr, or brew install tesseract) "
    "and import it again"
)

_PDFIUM = threading.Lock()  # PDFium is not thread-safe.


def read(source: Source) -> Iterator[Record]:
    texts, unread = _page_texts(source)
    pages = reflow(texts)
    if not any(pages):
        if unread:
            raise source.error(None, "it looks like a scan, and needs OCR", GET_OCR)
        raise source.error(None, "it has no text", "Check that it is the right file")
    for number in unread:
        source.notes.count(
            f"Scanned pages left unread. {GET_OCR}", f"{source.name}, page {number}"
        )
    split = source.options.split or "file"
    source.choices.split = split = "paragraph" if split == "line" else split
    source.notes.say(f"Made an item of each {split}.")
    if split == "file":
        yield Record(PAGE_BREAK.join(pages), id=source.name, meta={"pages": len(pages)})
        return
    for number, page in enumerate(pages, 1):
        parts = filter(None, page.split("\n") if split == "paragraph" else [page])
        for index, text in enumerate(parts, 1):
            place = f"{number}.{index}" if split == "paragraph" else number
            yield Record(text, id=f"{source.name}#{place}", meta={"page": number})


def _page_texts(source: Source) -> tuple[list[str], list[int]]:
    """The text of each page, and the numbers of scanned pages that were not read."""
    import pypdfium2 as pdfium

    texts: list[str] = []
    unread: list[int] = []
    size = 0
    source.file.seek(0)
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(source.file)) as document:
            if len(document) > limits.MAX_PDF_PAGES:
                raise source.error(
                    None,
                    f"it has more than {limits.MAX_PDF_PAGES:,} pages",
                    "Split it into parts",
                )
            for number, page in enumerate(document, 1):
                with closing(page):
                    text = page.get_textpage().get_text_range()
                    if _is_scan(page, text):
                        if not shutil.which("tesseract"):
                            unread.append(number)
                        elif source.options.ocr:
                            text = _recognise(page, number, source) or text
                        else:
                            text = f"(Page {number} is a scan, to be read by OCR.)"
                texts.append(text)
                if (size := size + len(text)) > limits.MAX_ROW_CHARACTERS:
                    raise source.too_long(None)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise source.error(
                None, "a password protects it", "Save a copy without the password"
            ) from None
        raise source.error(None, "it is damaged", "Save it as PDF again") from None
    return texts, unread


def _is_scan(page: Any, text: str) -> bool:
    import pypdfium2 as pdfium

    if not text.strip():
        return any(True for _ in page.get_objects())
    if len(text) > STAMP_CHARACTERS:
        return False
    width, height = page.get_size()
    pictures = page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    return any(
        2 * (right - left) * (top - bottom) > width * height
        for left, bottom, right, top in (picture.get_bounds() for picture in pictures)
    )


def _recognise(page: Any, number: int, source: Source) -> str:
    scale = min(OCR_DPI / 72, OCR_LONGEST_SIDE / max(page.get_size()))
    picture = io.BytesIO()
    page.render(scale=scale, grayscale=True).to_pil().save(picture, "PPM")
    language = source.options.ocr_language or "eng"
    try:
        result = subprocess.run(
            ["tesseract", "stdin", "stdout", "--dpi", str(OCR_DPI), "-l", language],
            input=picture.getvalue(),
            capture_output=True,
            check=True,
            timeout=OCR_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # More threads are slower.
        )
    except (subprocess.SubprocessError, ValueError):
        raise source.error(
            None,
            f"Tesseract could not read page {number} in the language “{language}”",
            "Choose a language that `tesseract --list-langs` shows",
        ) from None
    source.notes.count(
        f"Scanned pages read by OCR in the language “{language}”, so check them",
        f"{source.name}, page {number}",
    )
    return result.stdout.decode(errors="ignore").strip()
