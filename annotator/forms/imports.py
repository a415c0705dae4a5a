"""The choices beside a preview. What is left alone stays automatic."""

from dataclasses import replace
from typing import Any

from django import forms

from annotator.formats.options import Choices, ReadOptions
from annotator.formats.reading import FORMATS

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "windows-1250": "Central European (Windows-1250)",
    "iso-8859-2": "Central European (ISO-8859-2)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified (GBK)",
    "big5": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
}
SPLITS = {
    "line": "Line or sentence",
    "paragraph": "Paragraph",
    "page": "Page",
    "file": "File",
}
OFFSETS = {"code-points": "Code points", "utf-16": "UTF-16 units"}
EMPTY = {"yes": "Read, and has none", "no": "Not yet read"}


class FileForm(forms.Form):
    """How to read the file. Only the fields that matter to it are shown."""

    format = forms.CharField(label="Format", required=False)
    encoding = forms.CharField(label="Encoding", required=False, max_length=40)
    sheet = forms.CharField(label="Sheet", required=False, strip=False)
    header_line = forms.IntegerField(
        label="Header row", required=False, min_value=0, help_text="0 if there is none."
    )
    split = forms.ChoiceField(label="One item per", required=False, choices=SPLITS)
    label_column = forms.CharField(label="Take the answers from", required=False)
    label_separator = forms.CharField(
        label="Labels are separated by", required=False, max_length=5, strip=False
    )
    tag_names = forms.CharField(
        label="Tag names, in order",
        required=False,
        help_text="Such as O, B-PER, I-PER.",
    )
    offsets = forms.ChoiceField(label="Offsets count", required=False, choices=OFFSETS)
    empty_is_answer = forms.ChoiceField(
        label="A text with no spans is", required=False, choices=EMPTY
    )
    ocr_language = forms.CharField(
        label="Language of scans",
        required=False,
        help_text="As in Tesseract: eng, deu.",
    )
    folder_labels = forms.BooleanField(
        label="Subfolders name the labels", required=False
    )

    def options(self) -> ReadOptions:
        self.is_valid()
        given = getattr(self, "cleaned_data", {})
        values = {key: value for key, value in given.items() if value not in ("", None)}
        if "empty_is_answer" in values:
            values["empty_is_answer"] = values["empty_is_answer"] == "yes"
        values["tag_names"] = values.get("tag_names", "").replace(",", " ").split()
        values["folder_labels"] = values.get("folder_labels") or None
        return ReadOptions(**values)

    def suit(self, found: Choices, *, task: str) -> None:
        """Show what was recognised, and drop the fields that do not apply."""
        menus = {
            "format": FORMATS,
            "encoding": ENCODINGS,
            "sheet": {name: name for name in found.sheets},
            "split": SPLITS,
            "label_column": {name: name for name in found.answer_columns},
            "offsets": OFFSETS,
            "empty_is_answer": EMPTY,
        }
        for name, menu in menus.items():
            chosen = "" if self.data.get(name) else getattr(found, name)
            title = (
                f"Automatic: {menu.get(chosen, chosen)}"
                if chosen and name != "empty_is_answer"
                else "Automatic"
            )
            self.fields[name].widget = forms.Select(
                choices=[("", title), *menu.items()]
            )
        self.fields["header_line"].widget.attrs["placeholder"] = found.header_line
        is_binary = found.format in ("pdf", "docx", "excel", "zip")
        applies = {
            "format": not is_binary,
            "encoding": found.encoding,
            "sheet": len(found.sheets) > 1,
            "header_line": found.header_line is not None,
            "split": found.split or found.format == "pdf",
            "label_column": len(found.answer_columns) > 1 and not has_label_role(found),
            "label_separator": task == "multilabel" and found.header_line is not None,
            "tag_names": found.format == "huggingface",
            "offsets": found.offsets,
            "empty_is_answer": found.empty_is_answer is not None,
            "ocr_language": found.format == "pdf"
            or (is_binary and found.split == "file"),
            "folder_labels": found.folder_labels is not None,
        }
        for name, does in applies.items():
            if not does and not self.data.get(name):
                del self.fields[name]


def has_label_role(found: Choices) -> bool:
    """Are the answers in one of the columns, and not in a tool's own structure?"""
    return found.answer_columns == found.columns


class ColumnsForm(forms.Form):
    """What each column is for."""

    def __init__(self, data: Any, found: Choices, *, task: str) -> None:
        self.found, self.task = found, task
        self.signature = repr(found.columns)
        # Another sheet or header brings other columns, which old choices do not fit.
        super().__init__(
            data if data and data.get("columns") == self.signature else None
        )
        roles = {"text": "Text", "label": "Spans" if task == "spans" else "Label"}
        roles |= {"id": "Id", "beside": "Show beside", "ignored": "Leave out"}
        if not has_label_role(found):
            del roles["label"]
        for index, column in enumerate(found.columns):
            self.fields[f"column_{index}"] = forms.ChoiceField(
                label=column, choices=roles, initial=self._usual_role(column)
            )

    def _usual_role(self, column: str) -> str:
        if column in self.found.text_columns:
            return "text"
        labels = (self.found.label_column, *self.found.label_columns)
        if has_label_role(self.found) and column in labels:
            return "label"
        return "id" if column == self.found.id_column else "beside"

    def _columns_for(self, role: str) -> list[str]:
        roles = zip(self.found.columns, self.cleaned_data.values(), strict=False)
        return [column for column, chosen in roles if chosen == role]

    def clean(self) -> None:
        if self.fields and not self._columns_for("text"):
            self.add_error(None, "Choose the column that holds the text.")
        if len(self._columns_for("id")) > 1:
            self.add_error(None, "Only one column can hold the id.")
        if self.task == "spans" and len(self._columns_for("label")) > 1:
            self.add_error(None, "Only one column can hold the spans.")

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        if not self.is_bound or not self.has_changed() or not self.is_valid():
            return options
        options = replace(
            options,
            text_columns=tuple(self._columns_for("text")),
            id_column="".join(self._columns_for("id")),
            ignored_columns=tuple(self._columns_for("ignored")),
        )
        if has_label_role(self.found):
            return options.with_label_columns(self._columns_for("label"))
        return options


class RestoreForm(forms.Form):
    file = forms.FileField(label="Project archive", help_text="A .handful.zip file.")
    name = forms.CharField(
        label="Name", required=False, help_text="By default, its old one."
    )
