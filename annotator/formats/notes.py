"""The sentences that tell a person what was chosen and what was left out."""

from collections import Counter
from collections.abc import Iterable

from annotator.formats.records import storable

MAX_NOTES = 100
PLACES_NAMED = 10


class Notes:
    def __init__(self, sentences: list[str] | None = None) -> None:
        self.sentences = [] if sentences is None else sentences
        self._counts: Counter[str] = Counter()
        self._places: dict[str, list[str]] = {}

    def say(self, sentence: str, *, first: bool = False) -> None:
        sentence = storable(sentence)
        if len(self.sentences) < MAX_NOTES and sentence not in self.sentences:
            self.sentences.insert(0 if first else len(self.sentences), sentence)

    def count(self, what: str, place: str = "", times: int = 1) -> None:
        """Tally something that recurs; `close` turns each tally into a sentence."""
        if not times:
            return
        self._counts[what] += times
        places = self._places.setdefault(what, [])
        if place and len(places) <= PLACES_NAMED and place not in places:
            places.append(place)

    def close(self) -> None:
        for what, count in self._counts.items():
            places = self._places[what]
            more = " and others" if len(places) > PLACES_NAMED else ""
            where = f" ({'; '.join(places[:PLACES_NAMED])}{more})" if places else ""
            self.sentences.append(storable(f"{what}: {count:,}{where}."))
        self._counts.clear()


def quoted(*values: object) -> str:
    """Users' values for a message: short, and storable whatever they hold."""
    return ", ".join(f"“{_printable(str(value))}”" for value in values)


def listed(values: Iterable[object], *, most: int = 12) -> str:
    values = list(values)
    return quoted(*values[:most]) + (" and others" if len(values) > most else "")


def _printable(text: str) -> str:
    short = text if len(text) <= 60 else text[:57] + "…"
    return "".join(c if c.isprintable() else " " for c in short)
