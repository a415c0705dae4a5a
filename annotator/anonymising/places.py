"""Decide which places of a text to hide."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from annotator.anonymising.identifiers import find_identifiers
from annotator.formats.records import Span
from modeling.matching import PhraseMatcher

_PERSON = re.compile(
    r"(?i)(?<![a-z])(per|pers\w*|people|(sur|first|last|full)?names?|pessoa|nome|nombre"
    r"|patient|doctor|client|customer|author|employee|judge|witness)(?![a-z])"
)
_NAME_PART = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_TITLES = {
    *("mrs", "miss", "prof", "sir", "madam", "lord", "lady", "the", "and", "van"),
    *("von", "der", "del", "dos", "das", "herr", "frau", "sra", "dra", "mme"),
    *("mr", "ms", "mx", "dr", "jr", "sr", "st", "md", "ii", "of", "de", "da", "di"),
    *("do", "du", "la", "le", "el", "al"),
}


class Place(NamedTuple):
    """A stretch to hide. Places with the same `mention` get the same replacement."""

    start: int
    end: int
    label: str
    mention: str


def names_people(label: str) -> bool:
    return bool(_PERSON.search(label))


class Repeats:
    """Finds mentions again: whole, inflected, or one part of a person's name."""

    def __init__(self, mentions: Iterable[tuple[str, str]], *, any_case: bool) -> None:
        """`mentions` are words with their label."""
        whole = {" ".join(words.split()): label for words, label in mentions}
        parts = {
            part: label
            for words, label in whole.items()
            if names_people(label)
            for part in _name_parts(words)
        }
        self._mentions = [
            (words, label)
            for words, label in (parts | whole).items()
            if any(map(str.isalnum, words))
            and not (len(words) == 1 and words.isascii())
        ]
        phrases = {words: index for index, (words, _) in enumerate(self._mentions)}
        phrases = {_unaccented(words): at for words, at in phrases.items()} | phrases
        # "will" is seldom Will in another text, but "anna berg" is always Anna Berg.
        lowered = {
            words.lower(): index
            for words, index in phrases.items()
            if " " in words or (any_case and len(words) > 2 and not _is_acronym(words))
        }
        handles = {  # As in @annaberg and anna.berg.pdf.
            joint.join(names).lower(): index
            for words, index in phrases.items()
            if names_people(self._mentions[index][1])
            if len(names := _name_parts(words)) > 1
            for joint in ("", ".", "-", "_")
        }
        self._matcher = PhraseMatcher(handles | lowered | phrases)

    def find(self, text: str) -> Iterator[Place]:
        for index, start, end in self._matcher.find(text) if self._mentions else ():
            words, label = self._mentions[index]
            yield Place(start or 0, end or 0, label, words)


def _name_parts(name: str) -> list[str]:
    parts = _NAME_PART.findall(name.title() if name.islower() else name)
    return [p for p in parts if not p[0].islower() and p.lower() not in _TITLES]


def _unaccented(words: str) -> str:
    """Names are often typed so: "Jose Garcia"."""
    bare = regex.sub(r"(?<=\p{Latin})\p{M}+", "", unicodedata.normalize("NFD", words))
    return unicodedata.normalize("NFC", bare)


def _is_acronym(words: str) -> bool:
    return words.isupper() and len(words) <= 4


class Finder:
    def __init__(
        self, mentions: Iterable[tuple[str, str]], identifiers: Collection[str]
    ) -> None:
        """`mentions` are those of the whole project, with their labels."""
        self._everywhere = Repeats(mentions, any_case=False)
        self._identifiers = identifiers

    def find(
        self,
        text: str,
        sure: Sequence[Span] = (),
        doubtful: Sequence[Span] = (),
        nearby: Sequence[tuple[str, str]] = (),
    ) -> list[Place]:
        """Return sorted, separate places. Only `sure` spans are sought again.

        So are the `nearby` mentions, which the same item has elsewhere.
        """
        mentions = [*nearby, *((text[start:end], label) for start, end, label in sure)]
        spans = [*sure, *find_identifiers(text, self._identifiers)]
        places = [
            *(Place(*span, text[span.start : span.end]) for span in spans),
            *(Repeats(mentions, any_case=True).find(text) if mentions else ()),
            *self._everywhere.find(text),
            *(Place(*span, text[span.start : span.end]) for span in doubtful),
        ]
        return _merged(places)


def _merged(places: list[Place]) -> list[Place]:
    """Overlapping places become one, so that no part of either is left."""
    merged: list[Place] = []
    for place in sorted(places, key=lambda place: (place.start, -place.end)):
        if merged and place.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(place.end, merged[-1].end))
        else:
            merged.append(place)
    return merged
