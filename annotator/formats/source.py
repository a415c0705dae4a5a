"""A file being read: its bytes, its text, and what has been said about it."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePosixPath
from typing import BinaryIO, TextIO

import chardet

from annotator.formats import limits
from annotator.formats.notes import Notes, quoted
from annotator.formats.options import Choices, ReadOptions
from annotator.formats.records import FormatError
from modeling.types import Task

SAMPLE_SIZE = 64 * 1024


@dataclass
class Unpacked:
    """What one upload has expanded to, over all the archives within it."""

    size: int = 0
    files: int = 0

    @property
    def is_over_limit(self) -> bool:
        return self.size > limits.MAX_FILE_BYTES or self.files > limits.MAX_ZIP_FILES


@dataclass
class Gauge:
    """How far the reading is. A reader that knows better replaces `share`."""

    share: Callable[[], float] = lambda: 0.0


@dataclass
class Source:
    file: BinaryIO
    name: str
    task: Task
    options: ReadOptions = field(default_factory=ReadOptions)
    notes: Notes = field(default_factory=Notes)
    choices: Choices = field(default_factory=Choices)
    depth: int = 0  # How many archives it lies in.
    is_alone: bool = True  # Or one of a folder's files, and so likely a document.
    unpacked: Unpacked = field(default_factory=Unpacked)
    gauge: Gauge = field(default_factory=Gauge)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    def error(self, line: int | None, cause: str, remedy: str) -> FormatError:
        return FormatError(self.name, line, cause, remedy)

    def count(self, what: str, line: int | None = None, times: int = 1) -> None:
        """Tally something left out or changed, for the report."""
        place = [self.name] if self.depth else []
        if line:
            place.append(f"line {line}")
        self.notes.count(what, ", ".join(place), times)

    def check_unpacked(self) -> None:
        if self.unpacked.is_over_limit:
            raise self.error(
                None,
                f"it unpacks to more than {limits.in_words(limits.MAX_FILE_BYTES)} "
                f"or {limits.MAX_ZIP_FILES:,} files",
                "Import it in parts",
            )

    def first_bytes(self, size: int) -> bytes:
        self.file.seek(0)
        return self.file.read(size)

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise a format by."""
        with self._text() as text:
            return text.read(SAMPLE_SIZE)

    def lines(self) -> Iterator[str]:
        """Every line from the start, with its line end as it was written."""
        limit = limits.MAX_ROW_CHARACTERS
        with self._text() as text:
            for number, line in enumerate(iter(partial(text.readline, limit), ""), 1):
                if len(line) == limit:
                    raise self.too_long(number)
                yield line

    def blocks(self) -> Iterator[str]:
        with self._text() as text:
            yield from iter(partial(text.read, SAMPLE_SIZE), "")

    def whole_text(self) -> str:
        with self._text() as text:
            whole = text.read(limits.MAX_ROW_CHARACTERS)
        if len(whole) == limits.MAX_ROW_CHARACTERS:
            raise self.too_long(None)
        return whole

    def too_long(self, line: int | None) -> FormatError:
        return self.error(
            line,
            f"one row runs past the limit of {limits.MAX_ROW_CHARACTERS:,} characters",
            "Split it into shorter items",
        )

    @cached_property
    def encoding(self) -> str:
        encoding = self.options.encoding or self._guess_encoding()
        self.choices.encoding = encoding
        return encoding

    def _guess_encoding(self) -> str:
        self.file.seek(0)
        blocks = iter(partial(self.file.read, SAMPLE_SIZE), b"")
        # ASCII says nothing about the rest, so the sample starts where it ends.
        sample = next((b for b in blocks if not b.isascii() or b"\0" in b), None)
        if sample is None:
            return "utf-8"
        encoding = _likeliest_encoding(sample + self.file.read(SAMPLE_SIZE))
        if not encoding.startswith("utf"):
            words = re.split(r'[\s,;"]+', sample.decode(encoding, "ignore"))
            example = next((word for word in words if not word.isascii()), "")
            self.notes.say(
                f"Guessed the encoding {encoding}, which reads {quoted(example)}. "
                "If that looks wrong, choose another encoding."
            )
        return encoding

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        encoding = self.encoding
        self.file.seek(0)
        try:
            # Bad bytes become lone surrogates, and their row is reported by its line.
            text = io.TextIOWrapper(self.file, encoding, "surrogateescape", newline="")
        except LookupError:
            raise self.error(
                None,
                f"there is no encoding named {quoted(encoding)}",
                "Give a name such as utf-8 or windows-1252",
            ) from None
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeError:
            raise self.error(
                None,
                f"it is not valid {encoding}",
                "Choose its encoding, or save it as UTF-8",
            ) from None
        finally:
            if not self.file.closed:
                text.detach()  # The caller closes the file.


def _likeliest_encoding(sample: bytes) -> str:
    as_utf8 = sample.decode(errors="replace")
    accents = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    if accents > 4 * as_utf8.count("\ufffd") and b"\0" not in sample:
        return "utf-8"  # One broken byte must cost its row, not garble all the others.
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
    )
    # On a word or two it is a toss-up, which goes to what Excel most often writes.
    best = max(
        guesses,
        key=lambda g: g["confidence"] + 0.01 * (g["encoding"] == "Windows-1252"),
    )
    return (best["encoding"] or "utf-8").lower()
