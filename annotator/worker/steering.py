"""Steering the queue towards what the lead has asked for: labels, and assignments."""

import re
from collections import Counter
from itertools import chain, zip_longest

import numpy as np

from annotator.models import Label, Project
from annotator.services.label_searches import searches_in
from annotator.services.sharing import next_assigned
from annotator.worker.workspace import Workspace
from modeling.learners import needs_vectors
from modeling.types import Answers, Model, Passage, Prediction, Rows

# Each round looks at so many candidates, and at others than the round before.
LOOK_AT, LOOK_AT_IF_COSTLY = 5000, 150
FINDS_A_ROUND = 20
WORTH_OF_A_WORD = 0.02  # Of its name: all there is to go by, for an unlearned label.


def steer(
    project: Project,
    workspace: Workspace,
    model: Model,
    answers: Answers,
    *,
    candidates: Rows,
    ranked: Rows,
    seed: int,
) -> Rows:
    """Let likely examples of each sought label take turns with the ranked queue."""
    labels = _still_sought(project, answers)
    if not labels or not len(candidates):
        return ranked
    limit = LOOK_AT if needs_vectors(project.task) else LOOK_AT_IF_COSTLY
    rows = np.random.default_rng(seed).permutation(candidates)[:limit]
    pool = workspace.pool.take(rows)
    predictions = model.predict(pool)
    finds = []
    for label in labels:
        words = set(re.findall(r"[^\W_]{3,}", label.name.casefold()))
        promise = np.array(
            [
                _promise(label, words, passage, prediction)
                for passage, prediction in zip(pool.passages, predictions, strict=True)
            ]
        )
        best = np.argsort(-promise, kind="stable")[:FINDS_A_ROUND]
        finds.append(rows[best[promise[best] > 0]].tolist())
    turns = chain.from_iterable(zip_longest(*finds, ranked.tolist()))
    return np.array([row for row in dict.fromkeys(turns) if row is not None], np.intp)


def with_assigned(project: Project, workspace: Workspace, ranked: Rows) -> Rows:
    """Add the assigned rows that come next: unranked, they still get suggestions."""
    rows = [workspace.rows[pk] for pk in next_assigned(project) if pk in workspace.rows]
    return np.concatenate([ranked, np.setdiff1d(rows, ranked)]).astype(np.intp)


def _still_sought(project: Project, answers: Answers) -> list[Label]:
    searches = list(searches_in(project).select_related("label"))
    if not searches:
        return []
    examples = Counter(mark.label for marks in answers.values() for mark in marks)
    done = [s.pk for s in searches if examples[s.label_id] >= s.until]
    searches_in(project).filter(pk__in=done).delete()
    return [search.label for search in searches if search.pk not in done]


def _promise(
    label: Label, words: set[str], passage: Passage, prediction: Prediction
) -> float:
    chances = (sure for mark, sure in prediction.guesses if mark.label == label.pk)
    text = passage.text.casefold()
    return max(chances, default=0) + WORTH_OF_A_WORD * sum(w in text for w in words)
