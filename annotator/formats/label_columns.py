"""Labels spread over several columns: one for each label, or "Label 1", "Label 2"."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotator.formats.cells import as_text, parse_labels
from annotator.formats.notes import quoted
from annotator.formats.records import BadRow

# With TRUE and FALSE as spreadsheets write them in the commonest languages.
TICKS = {
    **dict.fromkeys(["1", "x", "y", "yes", "✓", "✔"], True),
    **dict.fromkeys(["true", "wahr", "vrai", "verdadero", "verdadeiro", "vero"], True),
    **dict.fromkeys(["0", "-", "n", "no"], False),
    **dict.fromkeys(["false", "falsch", "faux", "falso"], False),
}
_NUMBER = re.compile(r"[+-]?\d{1,9}([.,]\d*)?(e[+-]?\d\d?)?")


def _word(value: Any) -> str:
    """A number is spelt plainly, whatever its cell's format: 1.00E+00 is "1"."""
    word = "" if value is None else str(value)
    word = unicodedata.normalize("NFKC", word).strip().casefold()
    if word not in TICKS and _NUMBER.fullmatch(word):
        return as_text(float(word.replace(",", ".")))
    return word


def is_blank(column: str, sample: Sequence[dict[str, Any]]) -> bool:
    return not any(_word(row.get(column)) for row in sample)


def holds_ticks(column: str, sample: Sequence[dict[str, Any]]) -> bool:
    """A slip costs only its row. But a column with many a 2 or 3 holds counts."""
    words = [word for row in sample if (word := _word(row.get(column)))]
    slips = [word for word in words if word not in TICKS]
    counts = [word for word in slips if word.isdigit()]
    return 2 * len(slips) < len(words) and 20 * len(counts) <= len(words)


def count_ticks(columns: Sequence[str], row: dict[str, Any]) -> int:
    return sum(TICKS.get(_word(row.get(column)), False) for column in columns)


@dataclass(frozen=True)
class LabelColumns:
    ticked: Sequence[str] = ()  # The title is the label, and a cell says yes or no.
    naming: Sequence[str] = ()  # A cell names a label.
    unseen: Sequence[str] = ()  # Blank so far: a rare label, or somebody's notes.

    @property
    def titles(self) -> list[str]:
        return [*self.ticked, *self.naming, *self.unseen]

    def take(
        self, fields: dict[str, Any], separators: tuple[str, ...]
    ) -> list[str] | None:
        """Remove a row's labels from its fields. If all are blank, it is unanswered."""
        said: dict[str, bool] = {}
        for column in (*self.ticked, *self.unseen):
            word = _word(fields.get(column))
            if word in TICKS:
                said[column] = TICKS[word]
            elif word and column in self.unseen:
                continue
            elif word:
                raise BadRow(
                    f"{quoted(fields[column])} under {quoted(column)} is neither yes "
                    "nor no",
                    "Write 1 or 0 there, or choose other label columns",
                )
            fields.pop(column, None)
        for column in self.naming:
            names = parse_labels(fields.pop(column, None), separators)
            said |= dict.fromkeys(names or (), True)
        return [name for name, applies in said.items() if applies] if said else None
