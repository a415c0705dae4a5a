from random import Random

LABELS = {
    "Food": "The dishes and drinks: taste, freshness, portions.",
    "Service": "The staff, and how long things took.",
    "Price": "The bill, and value for money.",
    "Atmosphere": "The room: noise, light, comfort, the view.",
}

_REMARKS = [
    [
        "The mushroom risotto was rich and perfectly cooked.",
        "My soup came lukewarm and far too salty.",
        "They bake their own bread, and you can tell.",
        "The lemon tart alone is worth the trip.",
        "The fish tasted as if it had been frozen for a year.",
        "Portions are huge, so share a starter.",
        "The curry had real depth and just enough heat.",
        "Both steaks were dry and chewy.",
        "There are plenty of good vegan dishes.",
        "The coffee was burnt and bitter.",
    ],
    [
        "Our waiter was attentive without hovering.",
        "We waited forty minutes before anyone took our order.",
        "The staff were lovely to our children.",
        "They lost our booking and did not apologise.",
        "Everything reached the table within ten minutes.",
        "The manager came over to check on my allergy.",
        "We had to ask three times for water.",
        "They remembered us from our last visit.",
    ],
    [
        "The bill was a shock.",
        "The set lunch is a bargain.",
        "It costs twice as much as the place next door.",
        "Four of us ate for less than I usually spend on two.",
        "They add a cover charge that is nowhere on the menu.",
        "It is good value for this part of town.",
        "You will want someone else to be paying.",
    ],
    [
        "The terrace looks right over the harbour.",
        "The music was so loud that we gave up talking.",
        "Candles and old brick make it very cosy.",
        "The tables are crammed together.",
        "A cold draught blew in whenever the door opened.",
        "It is a calm, bright room with plants everywhere.",
        "The strip lighting belongs in a hospital.",
    ],
]


def texts() -> list[str]:
    random = Random(0)
    reviews = (
        " ".join(
            map(random.choice, random.sample(_REMARKS, random.choice([1, 2, 2, 3])))
        )
        for _ in range(200)
    )
    return list(dict.fromkeys(reviews))
