"""Taking turns on a project's queue, and asking for a round after each batch."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from annotator.models import Project
from annotator.services import rows
from annotator.services.jobs import request_job
from annotator.services.prepared import Prepared, Slot

_COUNTERS = ["answers_given", "answers_at_last_round", "needs_second_label"]

_taking_its_turn: ContextVar[Project | None] = ContextVar("turn", default=None)
# SQLite has no queue: those who find it locked sleep, for longer at each try.
_sqlite_queue = threading.Lock()


def take_turn(project: Project) -> None:
    """Begin a transaction that changes answers or leases with this.

    One lock, always taken first, leaves PostgreSQL no race and no deadlock. SQLite
    takes turns already, for the whole database. The project's counters are read anew.
    """
    if (counters := _locked_counters.first(project)) is None:
        raise Project.DoesNotExist("The project has been deleted.")
    vars(project).update(zip(_COUNTERS, counters, strict=True))


@Prepared
def _locked_counters(project: Slot) -> QuerySet[Project, tuple[Any, ...]]:
    locked = Project.objects.select_for_update(no_key=True)
    return locked.filter(pk=project).values_list(*_COUNTERS)


@contextmanager
def turn(project: Project) -> Iterator[None]:
    """A transaction that has taken its turn. Another inside it is part of it."""
    if _taking_its_turn.get() is project:
        yield
        return
    waits = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _sqlite_queue if waits else nullcontext(), transaction.atomic():
        take_turn(project)
        outer = _taking_its_turn.set(project)
        try:
            yield
        finally:
            _taking_its_turn.reset(outer)


def count_answer(project: Project, *, urgent: bool = False) -> None:
    rows.update(project, answers_given=project.answers_given + 1)
    waiting = project.answers_given - project.answers_at_last_round
    if urgent or waiting >= project.batch_size:
        close_batch(project)


def close_batch(project: Project) -> None:
    """Have the model learn from the answers that it has not seen, if there are any."""
    if project.answers_given > project.answers_at_last_round:
        rows.update(project, answers_at_last_round=project.answers_given)
        request_job(project, "round")
