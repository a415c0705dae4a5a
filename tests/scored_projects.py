"""Projects whose texts a model of words can learn, labelled through the real queue."""

import random

from annotator.models import Role
from annotator.services.leases import lease_next
from annotator.worker.runs import run_here
from tests.factories import answer, make_project, make_user

TOPICS = {
    "fruit": ["apple", "pear", "plum", "mango", "cherry", "melon", "lime", "fig"],
    "tools": ["hammer", "wrench", "chisel", "drill", "pliers", "saw", "vice", "file"],
    "birds": ["robin", "heron", "finch", "eagle", "swift", "owl", "crow", "wren"],
}
PLACES = ["Oslo", "Riga", "Lima", "Accra", "Hanoi", "Quito"]


def topic_rows(how_many, *, seed=0, noise=0.1):
    """A share of them, `noise`, have a label that their words do not give away."""
    rng = random.Random(seed)
    rows = []
    for number in range(how_many):
        topic = rng.choice(list(TOPICS))
        words = " ".join(rng.sample(TOPICS[topic], 3))
        label = rng.choice(list(TOPICS)) if rng.random() < noise else topic
        rows.append({"text": f"{words} n{seed}x{number}", "labels": [label]})
    return rows


def place_rows(how_many):
    rng = random.Random(0)
    rows = []
    for number in range(how_many):
        place = rng.choice(PLACES)
        span = {"start": 12, "end": 12 + len(place), "label": "place"}
        unmarked = rng.random() < 0.15
        text = f"she went to {place} on day {number}"
        rows.append({"text": text, "spans": [] if unmarked else [span]})
    return rows


class Team:
    """A lead, and a project of unlabelled texts to which they know the answers."""

    def __init__(self, rows, *, task="classify", labels=tuple(TOPICS)):
        self.truth = {row["text"]: row for row in rows}
        self.project = make_project(
            list(self.truth), task=task, labels=labels, reserve=True
        )
        self.lead = make_user(self.project, Role.LEAD)

    def label(self, how_many):
        for _ in range(how_many):
            self.project.refresh_from_db()
            passage = lease_next(self.project, self.lead).passage
            row = self.truth[passage.text]
            spans = [(s["label"], s["start"], s["end"]) for s in row.get("spans", [])]
            answer(passage, self.lead, *row.get("labels", spans), seconds=9)
        return self

    def train(self):
        run_here(self.project, "round")
        self.project.refresh_from_db()
        return self


def scored_team(rows=None, *, batches=(30, 30, 60), **options):
    team = Team(rows or topic_rows(500), **options)
    for size in batches:
        team.label(size).train()
    return team
