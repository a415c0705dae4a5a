"""What the cells of the table of items show."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from annotator.models import Project, Side
from annotator.services.events import counted
from annotator.services.exploring import Query
from annotator.services.listing import Row
from annotator.services.search_indexes import value_text
from modeling.types import Mark

BADGES = {Side.RESERVED: "Random check", Side.TEST: "Test set"}
EXCERPT, LEAD_IN = 240, 60
MOST_CHIPS, MOST_COLUMNS, LONGEST_VALUE = 6, 4, 40


class Table:
    def __init__(
        self, project: Project, rows: list[Row], query: Query, labels: list[Any]
    ) -> None:
        self.rows, self.query = rows, query
        self.labels = {label.pk: label for label in labels}
        self._tags = project.task == "spans"
        self.predicted = any(row.predicted is not None for row in rows)
        self._nothing = "No entities" if self._tags else "No label applies"
        terms = sorted(query.terms, key=len, reverse=True)
        self._terms = re.compile(f"({'|'.join(map(re.escape, terms)) or '(?!)'})", re.I)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        group = self.rows[0].group
        for row in self.rows:
            # A tagger's guess is for confirming, so only an unlabelled row has one.
            guess = None if self._tags and row.final is not None else row.predicted
            in_text = self._tags and guess is not None
            yield {
                "pk": str(row.passage),
                "item": str(row.item),
                "badge": BADGES.get(row.side),
                "starts_group": row.group != group,
                "excerpt": self._tagged(row) if in_text else self._excerpt(row.text),
                "columns": self._columns(row),
                "final": self._chips(row, row.final),
                "guess": (
                    counted(len(guess), "span")
                    if in_text and guess
                    else self._chips(row, guess)
                ),
                "guess_rows": json.dumps(guess),
                "sure": f"{min(row.confidence or 0, 0.99):.0%}",
                "ticked": self.query.predicted and guess and row.final is None,
            }
            group = row.group

    def _excerpt(self, text: str) -> SafeString:
        """The text around the first word that was searched for, with those marked."""
        first = self._terms.search(text)
        start = first.start() - LEAD_IN if first and first.end() > EXCERPT else 0
        start = max(0, start)
        cut = "…" * bool(start) + text[start : start + EXCERPT]
        return self._with_terms(cut + "…" * (start + EXCERPT < len(text)))

    def _tagged(self, row: Row) -> SafeString:
        """All of the text, since to confirm its spans is to say that it has no more."""
        pieces, at = [], 0
        for mark in sorted(row.predicted or (), key=lambda mark: mark[1:]):
            start, end = ((edge or 0) - row.start for edge in mark[1:])
            label = self.labels[mark.label]
            pieces += [
                self._with_terms(row.text[at:start]),
                format_html(
                    '<span class="suggested hue-{}">{}<small>{}</small></span>',
                    label.hue,
                    self._with_terms(row.text[start:end]),
                    label.name,
                ),
            ]
            at = end
        return mark_safe("".join([*pieces, self._with_terms(row.text[at:])]))

    def _with_terms(self, text: str) -> SafeString:
        parts = self._terms.split(text)
        return mark_safe(
            "".join(
                f"<mark>{escape(part)}</mark>" if place % 2 else escape(part)
                for place, part in enumerate(parts)
            )
        )

    def _columns(self, row: Row) -> SafeString:
        """The id, and the short values as links to the items that share them."""
        values = ((name, value_text(value)) for name, value in row.meta.items())
        short = (pair for pair in values if 0 < len(pair[1]) <= LONGEST_VALUE)
        links = [
            format_html(
                '<a href="?column={}" tabindex="-1">{}: <bdi>{}</bdi></a>',
                quote(f"{name}={value}"),
                name[:LONGEST_VALUE],
                value,
            )
            for name, value in islice(short, MOST_COLUMNS)
        ]
        own = f"<bdi>{escape(row.id[:LONGEST_VALUE])}</bdi>" if row.id else ""
        return mark_safe(own + "".join(links))

    def _chips(self, row: Row, marks: list[Mark] | None) -> SafeString:
        if marks is None:
            return SafeString()
        known = [mark for mark in marks if mark.label in self.labels]
        known.sort(key=lambda mark: mark.start or 0)
        chips = [self._chip(row, mark) for mark in known[:MOST_CHIPS]]
        if more := len(known[MOST_CHIPS:]):
            chips.append(f'<span class="muted">and {more} more</span>')
        return mark_safe(
            " ".join(chips) or f'<span class="muted">{self._nothing}</span>'
        )

    def _chip(self, row: Row, mark: Mark) -> str:
        label = self.labels[mark.label]
        words = label.name
        if mark.start is not None and mark.end is not None:
            marked = row.text[mark.start - row.start : mark.end - row.start]
            words = f"{marked[:LONGEST_VALUE]} · {words}"
        return f'<bdi class="chip hue-{label.hue}">{escape(words)}</bdi>'
