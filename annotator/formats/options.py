"""What a person can tell the readers, and what the readers chose by themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

Split = Literal["line", "paragraph", "page", "file"]


@dataclass(frozen=True)
class ReadOptions:
    """`None` leaves a choice to the reader; an empty column name means "none".

    `ReadOptions(**json.loads(json.dumps(asdict(options))))` equals `options`.
    """

    format: str | None = None  # A key of `reading.FORMATS`.
    encoding: str | None = None
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    label_columns: tuple[str, ...] = ()  # Several, in place of `label_column`.
    id_column: str | None = None
    ignored_columns: tuple[str, ...] = ()  # The others are shown beside the text.
    header_line: int | None = None  # 0 for a table with no header.
    sheet: str | None = None
    split: Split | None = None
    label_separator: str | None = None
    tag_names: tuple[str, ...] = ()  # For tags that are stored as numbers.
    ocr: bool = True  # A preview does without, as it takes seconds a page.
    ocr_language: str | None = None  # Tesseract's name for it, such as "deu".
    folder_labels: bool | None = None  # Is a subfolder's name its files' label?
    offsets: Literal["code-points", "utf-16"] | None = None
    keep_overlaps: bool = False  # Of spans. It follows the project, not a person.
    empty_is_answer: bool | None = None  # Does "no spans" mean that it was read?

    def __post_init__(self) -> None:
        for name in ("text_columns", "label_columns", "ignored_columns", "tag_names"):
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def with_label_columns(self, names: Sequence[str]) -> Self:
        if len(names) > 1:
            return replace(self, label_column=None, label_columns=tuple(names))
        return replace(self, label_column="".join(names), label_columns=())


@dataclass
class Choices:
    """What a preview shows, so that it can be changed. Known after the first row."""

    format: str = ""
    encoding: str = ""
    columns: list[str] = field(default_factory=list)
    text_columns: list[str] = field(default_factory=list)
    label_column: str = ""
    answer_columns: list[str] = field(default_factory=list)  # Its alternatives.
    label_columns: list[str] = field(default_factory=list)
    id_column: str = ""
    header_line: int | None = None
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    split: str = ""
    folder_labels: bool | None = None
    offsets: str = ""
    empty_is_answer: bool | None = None
