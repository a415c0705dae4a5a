"""Guess which mentions in a document name the same thing. Light, like `types`."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from modeling.inflection import PLURAL, may_decline, stems
from modeling.phrase_index import folded_words, stems_of

Mention = tuple[Hashable, int, int]
"""A label, and a range of the document."""


@dataclass(eq=False)
class _Name:
    """One spelling under one label, and the mentions that have it."""

    label: Hashable
    words: tuple[str, ...]
    capitals: str
    declines: bool = False
    mentions: list[int] = field(default_factory=list)

    @property
    def is_acronym(self) -> bool:
        return len(self.capitals) > 1 and self.capitals == "".join(self.words)


def suggest_chains(text: str, mentions: Sequence[Mention]) -> list[list[int]]:
    """Group the mentions' indexes: repeats, inflected forms and shortened names.

    A short form that fits several longer names is left with its own repeats.
    """
    chains: list[_Name] = []
    by_key: dict[tuple[Hashable, str], list[_Name]] = defaultdict(list)
    for name in sorted(_names(text, mentions), key=_fullest_first):
        keys = {*stems_of(max(name.words, key=len)), "".join(name.words)}
        near = {full for key in keys for full in by_key[name.label, key]}
        fitting = [full for full in near if _shortens(name, full)]
        if len(fitting) == 1:
            fitting[0].mentions += name.mentions
            continue
        chains.append(name)
        for key in {name.capitals}.union(*map(stems_of, name.words)):
            by_key[name.label, key].append(name)
    return sorted(sorted(name.mentions) for name in chains if len(name.mentions) > 1)


def _names(text: str, mentions: Sequence[Mention]) -> list[_Name]:
    names: dict[tuple[Hashable, tuple[str, ...]], _Name] = {}
    for index, (label, start, end) in enumerate(mentions):
        if words := tuple(folded_words(text[start:end])):
            capitals = "".join(filter(str.isupper, text[start:end])).casefold()
            name = names.setdefault((label, words), _Name(label, words, capitals))
            name.declines = name.declines or may_decline(text, start)
            name.mentions.append(index)
    return list(names.values())


def _fullest_first(name: _Name) -> tuple[bool, int, int]:
    whole_words = sum(len(word) > 1 for word in name.words)
    return name.is_acronym, -whole_words, -len(name.words)


def _shortens(short: _Name, full: _Name) -> bool:
    # "2020" is not short for "5 May 2020", nor "500 euros" for "1 500 euros".
    if any(character.isdigit() for character in "".join(short.words + full.words)):
        return False
    if short.is_acronym and len(full.words) > 1 and short.capitals == full.capitals:
        return True
    declines = short.declines and full.declines
    rest = iter(full.words)
    return all(
        any(_is_form(word, other, declines=declines) for other in rest)
        for word in short.words
    )


def _is_form(word: str, other: str, *, declines: bool) -> bool:
    if word in (other, other[0]):
        return True
    shared = set(stems(word)) & set(stems(other))
    return declines and any(declension != PLURAL for _, declension in shared)
