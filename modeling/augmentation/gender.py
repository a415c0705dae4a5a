"""Swap English gendered words, outside spans.

Zhao et al. 2018, "Gender Bias in Coreference Resolution", arXiv:1804.06876.
"""

import regex
from spacy.lang.en.stop_words import STOP_WORDS

from modeling.augmentation.examples import Edit, Example, cased_like

_PAIRS = regex.findall(
    r"(\w+)/(\w+)",
    """
    he/she himself/herself man/woman men/women boy/girl boys/girls male/female
    males/females gentleman/lady gentlemen/ladies mr/ms sir/madam father/mother
    fathers/mothers dad/mom dads/moms son/daughter sons/daughters brother/sister
    brothers/sisters husband/wife husbands/wives boyfriend/girlfriend uncle/aunt
    nephew/niece grandfather/grandmother grandpa/grandma grandson/granddaughter
    widower/widow groom/bride king/queen prince/princess actor/actress waiter/waitress
    chairman/chairwoman spokesman/spokeswoman businessman/businesswoman
    congressman/congresswoman policeman/policewoman salesman/saleswoman
    """,
)
SWAPS = dict(_PAIRS) | {her: his for his, her in _PAIRS}
SWAPS |= {"him": "her", "hers": "his", "mrs": "mr", "mum": "dad"}
# These two differ before a noun and alone: "her book", but "ask her".
BEFORE_A_NOUN = {"her": "his", "his": "her"}
ALONE = {"her": "him", "his": "hers"}

_NEXT_WORD = regex.compile(r"\s+(\w+)")
_AFTER_AN_OWNER = {"own", "name", "first", "last", "next", "other", "whole", "former"}


def swap_gender(example: Example) -> Example:
    edits = []
    for start, end in example.free_words():
        word = example.text[start:end]
        pronouns = BEFORE_A_NOUN if _noun_follows(example.text, end) else ALONE
        if other := SWAPS.get(word.lower()) or pronouns.get(word.lower()):
            edits.append(Edit(start, end, cased_like(word, other)))
    return example.edited(edits)


def _noun_follows(text: str, position: int) -> bool:
    if match := _NEXT_WORD.match(text, position):
        word = match[1].lower()
        return word in _AFTER_AN_OWNER or word not in STOP_WORDS
    return False
