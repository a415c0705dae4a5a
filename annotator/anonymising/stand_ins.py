"""What takes a mention's place. The same mention always gets the same stand-in."""

import hmac
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

from annotator.anonymising.identifiers import NUMBER_LABELS, OTHER_NUMBER
from annotator.anonymising.places import Place, names_people

# Which of Faker's providers suits a label, by its name.
PROVIDERS = {
    r"e-?mail": "safe_email",
    r"address|street": "street_address",
    r"country": "country",
    r"loc|gpe|place|city|town|ort\b|lugar": "city",
    r"org|company|corporation|firm|employer": "company",
    r"date|tempo|birth": "date",
}
TRIES = 20


def _key(label: str, mention: str) -> tuple[str, str]:
    words = unicodedata.normalize("NFKC", mention).casefold()
    if label in NUMBER_LABELS:  # The words around it may give it another kind.
        return OTHER_NUMBER, re.sub(r"\W", "", words)
    return label, " ".join(words.split())


class Placeholders:
    """[PERSON_1], [PERSON_2] and so on, in order of appearance."""

    def __init__(self) -> None:
        self._given: dict[tuple[str, str], str] = {}
        self._counts: Counter[str] = Counter()

    def __call__(self, place: Place) -> str:
        key = _key(place.label, place.mention)
        if key not in self._given:
            name = "_".join(place.label.upper().split())
            self._counts[name] += 1
            self._given[key] = f"[{name}_{self._counts[name]}]"
        return self._given[key]


class MadeUpValues:
    """Plausible values. Without `secret`, none can be traced back by trying names."""

    def __init__(self, secret: bytes, real: Iterable[str]) -> None:
        from faker import Faker

        self._faker = Faker("en_US", use_weighting=False)
        self._secret = secret
        self._taken = {
            part
            for words in real
            for part in (words.casefold(), *words.casefold().split())
        }
        self._given: dict[tuple[str, str], str] = {}
        self._placeholders = Placeholders()

    def __call__(self, place: Place) -> str:
        label, mention = place.label, place.mention
        if label in NUMBER_LABELS:
            shape = re.sub(r"[^\W\d]", "?", re.sub(r"\d", "#", mention))
            return self._value(
                label, mention, lambda: self._faker.bothify(shape).upper()
            )
        for pattern, provider in PROVIDERS.items():
            if re.search(rf"(?i)(?<![a-z])(?:{pattern})", label):
                return self._value(label, mention, getattr(self._faker, provider))
        if names_people(label):
            # Word by word, so that a surname by itself still matches the full name.
            *first, last = mention.split()
            names = [self._value("", word, self._faker.first_name) for word in first]
            return " ".join([*names, self._value("", last, self._faker.last_name)])
        return self._placeholders(place)

    def _value(self, label: str, mention: str, make: Callable[[], str]) -> str:
        key = _key(label, mention)
        if key not in self._given:
            self._faker.seed_instance(
                hmac.digest(self._secret, repr(key).encode(), "sha256")
            )
            self._taken.add(mention.casefold())
            value = make()
            tries = 0
            while value.casefold() in self._taken:
                tries += 1  # Once the single names run out, double ones do.
                value = make() if tries < TRIES else f"{value}-{make()}"
            self._taken.add(value.casefold())
            self._given[key] = value
        return self._given[key]
