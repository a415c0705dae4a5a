"""What every reader yields and every writer takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

PAGE_BREAK = "\n\f\n"  # Between a PDF's pages, so an offset tells its page.

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Span(NamedTuple):
    """Offsets are Unicode code points, end excluded."""

    start: int
    end: int
    label: str


@dataclass(slots=True)
class Record:
    """One item. `None` means unanswered; an empty list, "nothing applies"."""

    text: str
    id: str | None = None
    labels: list[str] | None = None
    spans: list[Span] | None = None
    read: list[tuple[int, int]] | None = None  # Only if `spans` covers just a part.
    meta: dict[str, Any] = field(default_factory=dict)  # The user's other columns.
    extra: dict[str, Any] = field(default_factory=dict)  # Ours: source, confidence...
    file: str = ""
    line: int = 0  # From 1, as in an editor.
    chains: Sequence[Sequence[tuple[int, int]]] = ()  # Spans that name one thing.


def storable(message: str) -> str:
    """A message may quote a file, and PostgreSQL refuses some of what that can hold."""
    return UNSTORABLE.sub(" ", message)


class FormatError(ValueError):
    """A file, or one row of it, that cannot be read: where, why, and what to do.

    A reader raises it to refuse the whole file, and yields it to leave one row out.
    """

    def __init__(self, file: str, line: int | None, cause: str, remedy: str) -> None:
        file, cause, remedy = map(storable, (file, cause, remedy))
        super().__init__(file, line, cause, remedy)
        self.file, self.line, self.cause, self.remedy = file, line, cause, remedy

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.cause}. {self.remedy}."


class BadRow(Exception):
    """A cause and a remedy, from code that does not know which line it is on."""


Row = Record | FormatError
