"""Tell the number of a law, which identifies nobody, from other numbers."""

import re

# Judgments and orders are left out, as their numbers lead to the parties. So are words
# that may name those or a personal record: "act", "decree" and "decreto" alone.
_KINDS_OF_LAW = (
    r"leis?|decretos? (?:legislativo|federal|estadual|distrital|municipal)"
    r"|medida provis[óo]ria|emenda|s[úu]mula|ley(?:es)?|legge|lois?"
    r"|regulations?|directives?|regulamento|reglamento|regolamento|r[èe]glement"
    r"|dire[ct]{1,2}iva|gesetz|verordnung|richtlinie"
)
_QUALIFIER = (
    r"complementar|federal|estadual|distrital|municipal|constitucional|legislativo"
    r"|org[áa]nica|e[ucg]|ue|ce|nºs|n°s|no?s?|nr|n[úu]mero|number"
)
_SERIAL = r"(?:[1-9]\d?\.\d{3}|[1-9]\d{0,4})(?:-\d\d?)?"
YEAR = r"(?:19|20)\d\d"
_STATUTE = rf"{_SERIAL}/(?:{YEAR}|\d\d)|{YEAR}/[1-9]\d{{0,3}}"
# What may stand between the word and the number: "Leis n.º 8.666/1993 e".
_INTRODUCTION = re.compile(
    rf"(?i)\b(?:{_KINDS_OF_LAW})\b"
    rf"(?:[ \xa0.()°º]|(?:{_QUALIFIER}|e|y|et|and|und)(?![a-z])"
    rf"|(?:{_STATUTE})(?!\d)(?: ?,)?)*+\Z"
)
# "Lei", "Ley" and "Lois" are people's names too.
_AFTER_A_NAME = re.compile(
    r"\b(?!(?i:[dn]?[ao]s?|l[ae]s?|pelas?|decreto)\b)[A-Z]\w*\.? \Z"
)
_NAME = re.compile(r"(?i)(?:lei|ley|lois?)\b")


def cites_statute(number: str, before: str) -> bool:
    """It takes both a statute's shape and, just before it, a word for a law."""
    if not (re.fullmatch(_STATUTE, number) and (law := _INTRODUCTION.search(before))):
        return False
    return not (_NAME.match(law[0]) and _AFTER_A_NAME.search(before[: law.start()]))
