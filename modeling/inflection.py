"""Tell whether two words may be forms of one name or noun, in an unknown language.

Stemmers need the language and clip names at random. Here two words are related only
if they differ by two endings of the same declension.
"""

from collections import defaultdict

import regex

SHORTEST_STEM = 3
PLURAL = 0

# "-" is the empty ending.
_DECLENSIONS = [
    "- s",
    # Polish
    "- a u owi em iem ie owie ów om ami ach y",
    "a y i ie ę ą",
    "ia ii i ię ią",
    "ka ki ce kę ką",
    "ta ty cie tę tą",
    "ra ry rze rę rą",
    "r ra rze",
    "t ta cie",
    "ek ka kowi kiem ku",
    "eł ła łowi łem le",
    "ów owa owowi owem owie",
    "ń nia niowi niem niu",
    "i iego iemu im ich imi ie",
    "a iej ą",
    "y ego emu ym ych ymi e",
    "a ej ą",
    # Czech, Slovak, Slovene and Serbo-Croatian
    "- a u e ovi em om",
    "a y e ě u ou i om",
    "ý ého ému ém ým",
    "á é ou ej",
    # Russian and Ukrainian
    "- а у ом ым е і ові ем ов ам ами ах ы",
    "а ы и е і у ой ою",
    "я и е ю ей ї єю",
    "й я ю ем е",
    "ь я ю ем е и ью",
    "ий ый ой ого ому им ым ом",
    "ая ой ую",
    "а ої ій у ою",
    # Lithuanian and Latvian
    "as o ui ą u e",
    "is io iui į iu yje",
    "ė ės ei ę e ėje",
    "a os ai ą oje as u ā",
    # Finnish
    "- n in ssa ssä sta stä lla llä lta ltä lle issa ista illa ille",
    "nen sen sta stä sella sellä selta seltä selle sessa sesta",
    # Hungarian
    "- nak nek ban ben ból ből ról ről tól től hoz hez nál nél ra re",
    # Greek, whose final sigma is folded
    "οσ ου ο",
    "ησ η",
    "ασ α",
]
_DECLENSIONS_BY_ENDING = defaultdict(list)
for _number, _endings in enumerate(_DECLENSIONS):
    for _ending in _endings.split():
        _DECLENSIONS_BY_ENDING[_ending.strip("-")].append(_number)
_LONGEST_ENDING = max(map(len, _DECLENSIONS_BY_ENDING))

# Common words of English, German and the Romance languages, and of none above.
_UNDECLINED = regex.compile(
    r"(?i)\b(?:the|and|of|with|for|from|that|has|und|der|die|das"
    r"|que|não|uma|com|dos|em|ao|los|las|del|el|les|des|une|che|della)\b"
)


def stems(word: str) -> list[tuple[str, int]]:
    """Return each (stem, declension) of which a case-folded word could be a form."""
    if not word.isalpha():
        return []
    return [
        (word[:cut], declension)
        for cut in range(max(SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1)
        for declension in _DECLENSIONS_BY_ENDING.get(word[cut:], ())
    ]


def may_decline(text: str, position: int) -> bool:
    """Tell whether names may take case endings here.

    "Roberta" is a form of "Robert" in Polish, but someone else in English.
    """
    return not _UNDECLINED.search(text, max(0, position - 100), position + 100)
