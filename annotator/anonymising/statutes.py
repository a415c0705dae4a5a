"""Tell the number of a law, which identifies nobody, from other numbers."""

import re

# Judgments and administrative orders are left out: theirs lead to the parties.
_KINDS_OF_LAW = (
    r"leis?|lc|decretos?|medida provis[óo]ria|mp|emenda|resolu[çc][ãa]o|s[úu]mula"
    r"|ley(?:es)?|legge|lois?|d[ée]cret|laws?|acts?|decrees?|regulations?|directives?"
    r"|regulamento|reglamento|regolamento|r[èe]glement|dire[ct]{1,2}iva"
    r"|gesetz|verordnung|richtlinie"
)
_QUALIFIER = (
    r"complementar|federal|estadual|distrital|municipal|constitucional|legislativo"
    r"|org[áa]nica|e[ucg]|ue|ce|nºs|n°s|no?s?|nr|n[úu]mero|number"
)
_SERIAL = r"(?:[1-9]\d?\.\d{3}|[1-9]\d{0,4})(?:-\d\d?)?"
_YEAR = r"(?:19|20)\d\d"
_STATUTE = rf"{_SERIAL}/(?:{_YEAR}|\d\d)|{_YEAR}/[1-9]\d{{0,3}}"
# What may stand between the word and the number: "Leis n.º 8.666/1993 e".
_INTRODUCTION = re.compile(
    rf"(?i)\b(?:{_KINDS_OF_LAW})\b"
    rf"(?:[\s.,()°º]|(?:{_QUALIFIER}|e|y|et|and|und)(?![a-z])|(?:{_STATUTE})(?!\d))*+\Z"
)


def cites_statute(number: str, before: str) -> bool:
    """It takes both a statute's shape and, just before it, a word for a law."""
    return bool(re.fullmatch(_STATUTE, number) and _INTRODUCTION.search(before))
