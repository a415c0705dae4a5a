"""Narrow a growing set of phrases to those that a text may hold."""

import unicodedata
from collections import defaultdict

import regex

from modeling.inflection import SHORTEST_STEM, stems
from modeling.words import LETTER

_WORD = regex.compile(rf"(?V1){LETTER}+|[\p{{L}}\p{{N}}]")


def folded_words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text.casefold()))


class PhraseIndex:
    """It errs towards yes: a `PhraseMatcher` of the candidates has the last word."""

    def __init__(self) -> None:
        self._by_stem: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)

    def add(self, phrase: str) -> None:
        """A phrase with no letter or digit is left out."""
        if words := folded_words(phrase):
            openings = _openings(set(words))
            for stem in stems_of(max(words, key=len)):
                self._by_stem[stem][phrase] = openings

    def candidates(self, text: str) -> set[str]:
        words = set(folded_words(text))
        present = _openings(words)
        return {
            phrase
            for stem in {stem for word in words for stem in stems_of(word)}
            for phrase, openings in self._by_stem.get(stem, {}).items()
            if openings <= present
        }


def stems_of(word: str) -> set[str]:
    return {word, *(stem for stem, _ in stems(word))}


def _openings(words: set[str]) -> frozenset[str]:
    """All forms of a word begin alike."""
    return frozenset(word[:SHORTEST_STEM] for word in words)
