"""What an export holds. Pages, the API and the command all fill in this one form."""

from dataclasses import dataclass, field, replace
from typing import Any

from annotator.anonymising.identifiers import KINDS
from annotator.formats.writing import WRITERS
from annotator.models import Project
from annotator.services.errors import Refused
from annotator.services.labels import label_ids, name_key
from annotator.services.versions import current_version

OWN_SHEET, ARCHIVE = "spreadsheet", "archive"
UNATTRIBUTED = ("conll", "brat", "fasttext", "text")  # They name no annotator.
FORMATS = {
    **{key: writer.title for key, writer in WRITERS.items()},
    OWN_SHEET: "Your own spreadsheet, with labels added",
    ARCHIVE: "Whole project, for another Handful",
}


@dataclass(frozen=True)
class Anonymising:
    types: list[str] | None = None  # Label names; None for all.
    identifiers: list[str] = field(default_factory=lambda: list(KINDS))
    made_up: bool = False  # Plausible values, in place of placeholders.
    keep_metadata: bool = False  # Ids and file names too.
    keep: list[str] = field(default_factory=list)  # Guesses that a review cleared.
    hide: list[str] = field(default_factory=list)  # Further words to hide.


@dataclass(frozen=True)
class ExportOptions:
    format: str = "jsonl"
    everything: bool = False  # Unlabelled items too.
    each_answer: bool = False  # A row for each person's answer, not the final one.
    model_labels: bool = False  # Those that the model was asked to give earlier.
    predictions: bool = False  # The model fills in all that nobody has labelled.
    split: bool = False
    labels: list[str] = field(default_factory=list)  # Only items with one of these.
    contains: str = ""
    origin: int | None = None  # Only the items of this import.
    anonymising: Anonymising | None = None

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "ExportOptions":
        hiding = values.get("anonymising")
        anonymising = None if hiding is None else Anonymising(**hiding)
        return replace(cls(**values), anonymising=anonymising)

    @property
    def has_model_labels(self) -> bool:
        return self.model_labels or self.predictions

    @property
    def needs_worker(self) -> bool:
        """Whether it may load the model or other heavy libraries."""
        is_heavy = self.format in WRITERS and WRITERS[self.format].is_heavy
        return is_heavy or self.predictions or self.anonymising is not None


def formats_for(project: Project) -> dict[str, str]:
    return {
        key: title
        for key, title in FORMATS.items()
        if key not in WRITERS or project.task in WRITERS[key].tasks
    }


def check_options(project: Project, options: ExportOptions) -> None:
    if options.format not in formats_for(project):
        raise Refused(
            f"Choose one of these formats: {', '.join(formats_for(project))}."
        )
    narrows = options.labels or options.contains or options.split or options.each_answer
    if options.format == ARCHIVE and (
        narrows or options.origin or options.needs_worker
    ):
        raise Refused("An archive holds the whole project as it is. Clear the options.")
    if options.format == OWN_SHEET and (narrows or options.anonymising):
        raise Refused(
            "Your own spreadsheet comes back whole, so it cannot be filtered, split or "
            "anonymised. Choose Excel or CSV for that."
        )
    if options.each_answer and options.has_model_labels:
        raise Refused("Choose each person's answers or the model's, but not both.")
    if options.each_answer and options.format in UNATTRIBUTED:
        raise Refused("This format cannot say who answered. Choose JSON Lines or CSV.")
    if options.origin and not project.imports.filter(pk=options.origin, published=True):
        raise Refused(f"This project has no import {options.origin}.")
    if options.predictions and not current_version(project):
        raise Refused("There is no model yet. Label a batch first, or train.")
    if options.anonymising and set(options.anonymising.identifiers) - set(KINDS):
        raise Refused(f"The kinds of identifier are {', '.join(KINDS)}.")
    chosen_labels(project, options.labels)
    chosen_labels(project, (options.anonymising and options.anonymising.types) or [])


def chosen_labels(project: Project, names: list[str]) -> list[int]:
    ids = label_ids(project)
    for name in names:
        if name_key(name) not in ids:
            raise Refused(f"This project has no label “{name}”.")
    return [ids[name_key(name)] for name in names]
