"""The formats that a project can leave in."""

from annotator.formats import (
    brat,
    conll,
    delimited,
    docbin,
    doccano,
    fasttext,
    huggingface,
    json_rows,
    label_studio,
    register,
    text_files,
    workbook,
)
from annotator.formats.export import Writer

JSON_LINES = "application/x-ndjson"
TEXT = "text/plain; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP = "application/zip"

WRITERS = {
    "jsonl": Writer(
        "JSON Lines", ".jsonl", JSON_LINES, json_rows.write, is_lossless=True
    ),
    "csv": Writer(
        "CSV", ".csv", "text/csv; charset=utf-8", delimited.write, is_lossless=True
    ),
    "xlsx": Writer("Excel", ".xlsx", XLSX, workbook.write),
    "register": Writer(
        "Excel register of mentions", ".xlsx", XLSX, register.write, ("spans",)
    ),
    "text": Writer("Text files, without labels", ".zip", ZIP, text_files.write),
    "conll": Writer("CoNLL", ".conll", TEXT, conll.write, ("spans",)),
    "brat": Writer("brat", ".zip", ZIP, brat.write, ("spans",)),
    "fasttext": Writer(
        "fastText", ".txt", TEXT, fasttext.write, ("classify", "multilabel")
    ),
    "doccano": Writer("doccano", ".jsonl", JSON_LINES, doccano.write),
    "label-studio": Writer(
        "Label Studio", ".json", "application/json", label_studio.write
    ),
    "spacy": Writer(
        "spaCy DocBin",
        ".spacy",
        "application/octet-stream",
        docbin.write,
        is_heavy=True,
    ),
    "huggingface": Writer(
        "Hugging Face dataset", ".zip", ZIP, huggingface.write, holds_splits=True
    ),
}
