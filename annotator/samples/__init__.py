"""Small demo projects. Their texts were made up for Handful, and are nobody's data."""

from collections.abc import Callable
from dataclasses import dataclass

from annotator.samples import deliveries, messages, reviews


@dataclass(frozen=True)
class Sample:
    name: str
    summary: str
    labels: dict[str, str]  # Name and description.
    texts: Callable[[], list[str]]


SAMPLES = {
    "classify": Sample(
        "Bike shop inbox",
        "Give each customer message one label.",
        messages.LABELS,
        messages.texts,
    ),
    "multilabel": Sample(
        "Restaurant reviews",
        "Tick every topic that a review mentions.",
        reviews.LABELS,
        reviews.texts,
    ),
    "spans": Sample(
        "Freight notices",
        "Mark the places, dates and amounts in each notice.",
        deliveries.LABELS,
        deliveries.texts,
    ),
}
