"""What the cells of the table of items show."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from annotator.models import Project, Side
from annotator.services.catalogue import value_text
from annotator.services.exploring import Query
from annotator.services.listing import Row
from modeling.search import terms_in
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
        self.selectable = project.task != "spans"
        self.predicted = any(row.predicted is not None for row in rows)
        self._nothing = "No label applies" if self.selectable else "No entities"
        terms = sorted(terms_in(query.text), key=len, reverse=True)
        self._terms = re.compile(f"({'|'.join(map(re.escape, terms)) or '(?!)'})", re.I)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        group = self.rows[0].group
        for row in self.rows:
            guess = None if row.predicted is None else list(map(Mark, row.predicted))
            yield {
                "pk": str(row.passage),
                "item": str(row.item),
                "badge": BADGES.get(row.side),
                # Answering it out of turn would take it out of the random sample.
                "opens": row.side != Side.RESERVED or row.final is not None,
                "starts_group": row.group != group,
                "excerpt": self._excerpt(row.text),
                "columns": self._columns(row),
                "final": self._chips(row, row.final),
                "guess": self._chips(row, guess),
                "guess_ids": " ".join(map(str, row.predicted or ())),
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
        parts = self._terms.split(cut + "…" * (start + EXCERPT < len(text)))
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
