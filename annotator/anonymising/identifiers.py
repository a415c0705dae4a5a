"""Find e-mail addresses and personal numbers. In doubt, a number counts as one."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from stdnum import iban, luhn

from annotator.anonymising.statutes import YEAR, cites_statute
from annotator.formats.records import Span

KINDS = {
    "EMAIL": "E-mail addresses",
    "PHONE": "Phone numbers, and any other long number",
    "CARD": "Card numbers",
    "ACCOUNT": "Account numbers",
    "NATIONAL_ID": "National identifiers",
}
# Names a number that is hidden as a possible phone or card, but looks like neither.
OTHER_NUMBER = "NUMBER"
NUMBER_LABELS = {*KINDS, OTHER_NUMBER} - {"EMAIL"}
# python-stdnum's modules for numbers that identify a person.
PERSONAL_NUMBERS = """
    ar.cuit at.vnr au.tfn be.nn bg.egn br.cpf ca.sin ch.ssn cl.rut cn.ric cu.ni cz.rc
    de.idnr dk.cpr do.cedula ec.ci ee.ik es.dni es.nie fi.hetu fr.nir gb.nhs gr.amka
    hr.oib id.nik ie.pps il.idnr in_.aadhaar in_.pan is_.kennitala it.codicefiscale
    jp.in_ kr.rrn lt.asmens mu.nid mx.curp my.nric nl.bsn no.fodselsnummer nz.ird
    pk.cnic pl.pesel pt.cc pt.nif ro.cnp ru.inn se.personnummer si.emso th.pin
    tr.tckimlik ua.rntrc us.itin us.ssn za.idnr
"""

_EMAIL = re.compile(
    r"[\w.%+'-]{1,64}(?:[@＠]| @ |%40| ?[\[(]at[\])] ?)"
    r"(?:[\w-]{1,63}(?:\.| ?[\[(]dot[\])] ?)){1,10}\w{2,}"
)
_GAP = r"(?:\)?[ \xa0\u202f./\u2010-\u2015-]?\(?|\)? [-/]? )"
_NUMBER = re.compile(  # After a "+", it is safe to follow it over a line break.
    rf"(?<!\d)(?:\(?\+ ?\d+(?:(?:{_GAP}| ?\r?\n)(?<!\d)\d+)*"
    rf"|\(?\d+(?:{_GAP}(?<!\d)\d+)*)"
)
_IBAN = re.compile(r"(?i)(?<![a-z\d])[a-z]{2}\d\d(?:[ \xa0-]?[a-z\d]){11,30}")
_CODE = re.compile(
    r"(?<![\dA-Za-z])(?=[A-Z.+-]{0,8}\d)[A-Z\d][A-Za-z\d.+-]{6,19}[A-Za-z\d]"
)
_UK_INSURANCE = re.compile(r"\b[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]\b")  # Not in stdnum.
_AFTER_ACCOUNT = re.compile(
    r"(?i)\b(?:account|acct|a/c|sort code|routing|konto\w*|conta|cuenta|compte|conto)\b"
    r"[^\d\n]{0,20}\Z"
)
_AFTER_PHONE = re.compile(
    r"(?i)\b(?:tel\w*|(?:tele)?phone|fone|fax|mobile|cell?|celular|call)\b[^\d\n]{0,12}\Z"
)
_CARD = re.compile(r"\d{13,19}|\d{4}(\D)\d{4,6}\1\d{4}.*")
# Files and cases have a year, a check digit or a thousands point. Phones have none.
_FILED = re.compile(rf"[/.]{YEAR}(?!\d)|\D\d\Z|\A\d{{1,3}}\.\d{{3}}[-/]")
_DAY = rf"(?:{YEAR}[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./]{YEAR})"
_PERIOD = re.compile(rf"{_DAY} ?[-–/ ] ?{_DAY}|{YEAR} ?[-–/ ] ?{YEAR}")
_DATE = re.compile(
    r"(?:\d{4}([-./])\d\d?\1\d\d?|[0-3]?\d([-./])[0-3]?\d\2(?:19|20)\d\d)(?: \d\d?)?"
)
_AMOUNT = re.compile(
    r"[1-9]\d{0,2}(?:\.\d{3}){1,2}|\d+\.\d{1,2}|[1-9]?\d\.\d+|\d{3}\.\d{5,}"
)
_MONEY_SIGNS = re.compile(r"[$€£¥]")
_PRICE = re.compile(r"[1-9](?:\d{0,8}|\d{0,2}(?:\D\d{3}){1,3})(?:\.\d\d?)?")


def find_identifiers(text: str, kinds: Collection[str]) -> list[Span]:
    """Places may overlap."""
    wanted = {*kinds, OTHER_NUMBER}
    return [span for span in _candidates(text, kinds) if span.label in wanted]


def _candidates(text: str, kinds: Collection[str]) -> Iterator[Span]:
    if re.search(r"[@＠]|%40|[\[(]at[\])]", text):
        for match in _EMAIL.finditer(text):
            opening_quotes = len(match[0]) - len(match[0].lstrip("'"))
            yield Span(match.start() + opening_quotes, match.end(), "EMAIL")
    if not re.search(r"\d\d", text):
        return
    for match in _IBAN.finditer(text):
        # The match may run on into the next word.
        for end in range(match.end(), match.start() + 14, -1):
            code = text[match.start() : end]
            if code[-1].isalnum() and iban.is_valid(code, check_country=False):
                yield Span(match.start(), end, "ACCOUNT")
                break
    for match in _UK_INSURANCE.finditer(text):
        yield Span(*match.span(), "NATIONAL_ID")
    for match in _CODE.finditer(text):
        if re.search("[A-Za-z+]", match[0]) and _personal_forms(match[0]):
            yield Span(*match.span(), "NATIONAL_ID")
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        start += match[0][0] == "(" and match[0].count("(") > match[0].count(")")
        before, after = text[max(0, start - 60) : start], text[end : end + 2]
        readings = _readings(text[start:end], before, after)
        if kind := next((kind for kind in readings if kind in kinds), None):
            yield Span(start, end, _name(kind, text[start:end], before))


def _readings(number: str, before: str, after: str) -> Iterator[str]:
    """What a number may be, likeliest first."""
    digits = "".join(str(unicodedata.digit(c)) for c in number if c.isdecimal())
    is_money = _MONEY_SIGNS.search(before[-2:] + after) and _PRICE.fullmatch(number)
    is_date = _DATE.fullmatch(number) or _PERIOD.fullmatch(number)
    if len(digits) < 6 or is_money or is_date or cites_statute(number, before):
        return
    if _AFTER_ACCOUNT.search(before):
        yield "ACCOUNT"
    if len(digits) < 7 or _AMOUNT.fullmatch(number):
        return
    if "+" in number:
        yield "PHONE"
    forms = _personal_forms(number)
    if number in forms and not number.isdigit() and not _is_north_american(number):
        yield "NATIONAL_ID"
    # A card's number may have its expiry date after it, or a slip in it.
    if (13 <= len(digits) <= 19 and luhn.is_valid(digits)) or len(digits) >= 16:
        yield "CARD"
    if forms and number.isdigit() and len(digits) > 10 and digits[0] != "0":
        yield "NATIONAL_ID"
    yield "PHONE"
    if forms:
        yield "NATIONAL_ID"
    if len(digits) >= 8:
        yield "ACCOUNT"


def _name(kind: str, number: str, before: str) -> str:
    """What to call a hidden number, so that a case's is not passed off as a phone."""
    if kind == "CARD" and not _CARD.fullmatch(number):
        return OTHER_NUMBER
    if kind == "PHONE" and not ("+" in number or _AFTER_PHONE.search(before)):
        is_bare = number.isdigit() and not number.startswith("0")
        if is_bare or _FILED.search(number) or sum(map(str.isdigit, number)) > 12:
            return OTHER_NUMBER
    return kind


def _is_north_american(number: str) -> bool:
    return bool(re.fullmatch(r"\d{3}\D\d{3}\D\d{4}", number))


@cache
def _modules() -> list[Any]:
    return [import_module(f"stdnum.{name}") for name in PERSONAL_NUMBERS.split()]


@lru_cache(maxsize=10_000)
def _personal_forms(number: str) -> frozenset[str]:
    """How each scheme in which the number is valid would print it."""
    return frozenset(
        getattr(module, "format", module.compact)(number)
        for module in _modules()
        if number.isascii() and len(number) < 30 and module.is_valid(number)
    )
