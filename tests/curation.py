"""Projects that came with labels, and what their labels are now."""

from annotator.services.finals import final_marks
from annotator.services.labels import label_names
from annotator.worker.runs import run_here
from tests.factories import make_project, make_user


def make_labelled(labels, *, texts=None, task="classify"):
    """Return a project and its lead. `labels` has a list for each item, or None."""
    texts = texts or [f"text {number}" for number in range(len(labels))]
    rows = [
        {"text": text} if names is None else {"text": text, "labels": names}
        for text, names in zip(texts, labels, strict=True)
    ]
    lead = make_user()
    return make_project(rows, task=task, labels="abc", lead=lead), lead


def passages_of(project):
    return list(project.passages.order_by("pk"))


def label_named(project, name):
    return project.labels.get(name=name)


def final_labels(project):
    names, finals = label_names(project), final_marks(project.passages.all())
    return [
        [names[mark.label] for mark in finals[passage.pk]] if passage.final_id else None
        for passage in passages_of(project)
    ]


def make_journeys():
    """A span project with a tagger, 30 labelled passages and 12 unlabelled ones."""
    names, towns = ["Anna", "Omar", "Lena"], ["Oslo", "Riga", "Bern"]
    texts = [
        f"{names[day % 3]} went to {towns[day // 3 % 3]} on day {day}"
        for day in range(42)
    ]
    spans = [
        {"start": 0, "end": 4, "label": "person"},
        {"start": 13, "end": 17, "label": "town"},
    ]
    rows = [*({"text": text, "spans": spans} for text in texts[:30]), *texts[30:]]
    lead = make_user()
    project = make_project(rows, task="spans", labels=["person", "town"], lead=lead)
    run_here(project, "round")
    return project, lead
