from random import Random

LABELS = {
    "Place": "A town or port.",
    "Date": "A calendar date.",
    "Amount": "A sum of money, with its currency.",
}

_NOTICES = [
    "The {goods} left {place} on {date} and should reach {other} within a week.",
    "Customs in {place} held the {goods} until a duty of {amount} was paid.",
    "An invoice for {amount} falls due on {date}.",
    "Storms closed the road between {place} and {other}, so the {goods} must wait.",
    "On {date} the insurer offered {amount} for the damaged {goods}.",
    "Storage in {place} costs {amount} a month from {date}.",
    "The driver signed for the {goods} and reported no damage.",
    "Please send the {goods} to our {place} depot no later than {date}.",
    "We were quoted {amount} to move the {goods} from {place} to {other}.",
    "The sailing of {date} is cancelled, and the deposit of {amount} will be returned.",
]
_GOODS = ["timber", "coffee beans", "spare parts", "glassware", "wool", "olive oil"]
_PLACES = [
    "Bergen",
    "Tartu",
    "Le Havre",
    "Gdańsk",
    "Porto",
    "Izmir",
    "Mombasa",
    "Busan",
    "Valparaíso",
    "Rotterdam",
    "Cape Town",
    "Trieste",
    "Halifax",
    "Da Nang",
    "Aarhus",
    "San Diego",
    "Cork",
    "Malmö",
    "Chennai",
    "Hamburg",
]
_MONTHS = ["January", "March", "April", "June", "August", "October", "November"]


def texts() -> list[str]:
    random = Random(0)
    return list(dict.fromkeys(_notice(random) for _ in range(160)))


def _notice(random: Random) -> str:
    place, other = random.sample(_PLACES, 2)
    day, month = random.randint(1, 28), random.choice(_MONTHS)
    money = random.randint(4, 900) * 25
    return random.choice(_NOTICES).format(
        goods=random.choice(_GOODS),
        place=place,
        other=other,
        date=random.choice([f"{day} {month}", f"{month} {day}", f"{day} {month} 2026"]),
        amount=random.choice([f"€{money:,}", f"${money:,}", f"{money:,} euros"]),
    )
