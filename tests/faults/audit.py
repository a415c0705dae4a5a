"""What must hold once the faults have stopped."""

from collections import Counter

from tests.faults.cast import LABELS

UNSETTLED = """
    SELECT id, kind, state FROM annotator_job
    WHERE finished_at IS NULL OR retry_at IS NOT NULL
"""
# The encoder is withheld on purpose, and a question is not asked twice.
LEFT_FAILED = """
    SELECT kind, error FROM annotator_job
    WHERE state = 'failed' AND kind NOT IN ('encode', 'predict')
    AND id IN (SELECT MAX(id) FROM annotator_job GROUP BY project_id, kind, subject)
"""
ANSWERS = """
    SELECT a.author_id, a.passage_id, m.label_id, p.final_id = a.id
    FROM annotator_answer a JOIN annotator_passage p ON p.id = a.passage_id
    LEFT JOIN annotator_answermark m ON m.answer_id = a.id
"""
ENOUGH_TO_BE_RIGHT = 40  # Answers.


def audit(site, people, saboteur):
    """Yield each broken promise. Nothing here retries a job or starts a process."""
    yield from _jobs(site)
    yield from _answers(site, people)
    for project, texts in saboteur.texts.items():
        yield from _items(site, people, project, texts)
        yield from _model(site, saboteur, project)
    if not site.database and site.rows("PRAGMA integrity_check") != [("ok",)]:
        yield "The database is damaged"
    site.wait_for(lambda: site.insist(site.lead, "GET", "/healthz").is_success)


def _jobs(site):
    try:
        site.wait_for(lambda: not site.rows(UNSETTLED))
    except AssertionError:
        yield f"Jobs are stuck: {site.rows(UNSETTLED)}"
    for kind, error in site.rows(LEFT_FAILED):
        yield f"A job was left for an operator: {kind}: {error}"


def _answers(site, people):
    """Replaced answers are read too, since a doubled one would replace its twin."""
    stored = Counter(tuple(row) for row in site.rows(ANSWERS))
    promised = Counter(
        (person.id, passage, label, True)
        for person in people
        for passage, label in person.acknowledged.items()
    )
    yield from (f"An answer was lost: {row}" for row in promised - stored)
    yield from (f"An answer was doubled or made up: {row}" for row in stored - promised)
    given = Counter(passage for person in people for passage in person.given)
    yield from (f"Passage {pk} went to two people" for pk in given if given[pk] > 1)


def _items(site, people, project, texts):
    stored = site.rows(f"SELECT text FROM annotator_item WHERE project_id = {project}")
    if sorted(text for (text,) in stored) != sorted(texts):
        yield f"Project {project} has {len(stored)} items of {len(texts)} uploaded"
    status = site.as_lead("GET", project, "status/").json()
    answers = sum(len(p.acknowledged) for p in people if p.project == project)
    if (status["labelled"], status["total"]) != (answers, len(texts)):
        yield f"Project {project} has {answers} answers, but says {status}"


def _model(site, saboteur, project):
    rows = site.wait_for(lambda: saboteur.predicts(project))
    [(trained_on,)] = site.rows(
        "SELECT trained_on FROM annotator_modelversion WHERE folder != '' "
        f"AND project_id = {project} ORDER BY pinned DESC, number DESC LIMIT 1"
    )
    is_right = [row["labels"] for row in rows] == [[name] for name in LABELS]
    if trained_on >= ENOUGH_TO_BE_RIGHT and not is_right:
        yield f"The model of project {project} predicts {rows}"
