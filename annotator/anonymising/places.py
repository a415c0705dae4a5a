"""Decide which places of a text to hide."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from annotator.anonymising.identifiers import find_identifiers
from annotator.formats.records import Span
from modeling.matching import PhraseMatcher

_PERSON = re.compile(
    r"(?i)(?<![a-z])(per|pers\w*|people|(sur|first|last|full)?names?|pessoa|nome|nombre"
    r"|patient|doctor|client|customer|author|employee|judge|witness)(?![a-z])"
)
_NAME_PART = re.compile(r"[^\W\d_]{3,}")
_TITLES = {
    *("mrs", "miss", "prof", "sir", "madam", "lord", "lady", "the", "and", "van"),
    *("von", "der", "del", "dos", "das", "herr", "frau", "sra", "dra", "mme"),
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
            for part in _NAME_PART.findall(words)
            if part[0].isupper() and part.lower() not in _TITLES
        }
        self._mentions = [
            (words, label)
            for words, label in (parts | whole).items()
            if any(map(str.isalnum, words))
            and not (len(words) == 1 and words.isascii())
        ]
        phrases = {words: index for index, (words, _) in enumerate(self._mentions)}
        # "will" is seldom Will in another text, but "anna berg" is always Anna Berg.
        lowered = {
            words.lower(): index
            for words, index in phrases.items()
            if " " in words or (any_case and len(words) > 2 and not _is_acronym(words))
        }
        self._matcher = PhraseMatcher(lowered | phrases)

    def find(self, text: str) -> Iterator[Place]:
        for index, start, end in self._matcher.find(text) if self._mentions else ():
            words, label = self._mentions[index]
            yield Place(start or 0, end or 0, label, words)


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
        self, text: str, sure: Sequence[Span] = (), doubtful: Sequence[Span] = ()
    ) -> list[Place]:
        """Return sorted, separate places. Only `sure` spans are sought again."""
        mentions = [(text[start:end], label) for start, end, label in sure]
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
