"""Strike a working installation with faults, one after another, and then audit it.

A seed fixes the faults, their order and their details. It cannot fix the instant at
which each one meets the other processes.
"""

from random import Random
from typing import NamedTuple

from tests.faults.audit import audit
from tests.faults.breaking import FAULTS, Saboteur
from tests.faults.people import Annotator
from tests.faults.site import running_site

FIRST_ROWS = 400
FEWEST_FREE = 200  # With fewer items left to label, a project gets more.
ANSWERS_TO_START, ANSWERS_BETWEEN = 5, 3


class Outcome(NamedTuple):
    answers: int  # Acknowledged.
    turned_away: int  # Requests that had to be sent again.
    problems: list[str]


def faults_of(setup):
    """With no Redis, there is no broker to restart."""
    return [kind for kind in FAULTS if "redis" in setup or kind != "Broker restarted"]


def run_faults(setup, kinds, *, seed, log, on_strike=lambda kind: None):
    """`kinds` are keys of `FAULTS`, in the order in which they strike."""
    with running_site(setup, log) as site:
        people = [Annotator(site, **person) for person in site.cast["people"]]
        saboteur = Saboteur(site, people, Random(seed))
        for project in site.cast["projects"]:
            saboteur.upload(project, FIRST_ROWS)
        for person in people:
            person.start()
        try:
            _let_them_answer(site, people, ANSWERS_TO_START * len(people))
            for number, kind in enumerate(kinds):
                saboteur.rng = Random(f"{seed} {number}")
                FAULTS[kind][0](saboteur)
                on_strike(kind)
                _let_them_answer(site, people, ANSWERS_BETWEEN)
                _keep_them_supplied(saboteur, people)
        finally:
            for person in people:
                person.stopping.set()
        for person in people:
            person.join()
        problems = [*audit(site, people, saboteur), *site.problems]
        return Outcome(_answers(people), site.turned_away, problems)


def _answers(people):
    return sum(len(person.acknowledged) for person in people)


def _let_them_answer(site, people, more):
    wanted = _answers(people) + more

    def have_answered():
        assert any(person.is_alive() for person in people), site.problems
        return _answers(people) >= wanted

    site.wait_for(have_answered)


def _keep_them_supplied(saboteur, people):
    for project, texts in saboteur.texts.items():
        answered = _answers([person for person in people if person.project == project])
        if len(texts) - answered < FEWEST_FREE:
            saboteur.upload(project)
