"""What a search looks for. Light: the web process imports it."""

import re
from unicodedata import normalize

_ACCENTS = re.compile("[\u0300-\u036f]")
_TERM = re.compile(r'["“”]([^"“”]+)["“”]|([^\s"“”]+)')


def fold(text: str) -> str:
    """One line, without case, accents or repeated white space."""
    return " ".join(folded_words(text))


def folded_words(text: str) -> list[str]:
    if not text.isascii():
        text = normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text)))
    return text.casefold().split()


def terms_in(query: str) -> list[str]:
    """The query's words, and its phrases in quotation marks."""
    terms = (phrase or word for phrase, word in _TERM.findall(query))
    return [term for term in dict.fromkeys(terms) if fold(term)]
