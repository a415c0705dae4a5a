"""Taking turns on a project's queue, and asking for a round after each batch."""

from annotator.models import Project
from annotator.services.jobs import request_job

_COUNTERS = ["answers_given", "answers_at_last_round", "needs_second_label"]


def take_turn(project: Project) -> None:
    """Begin a transaction that changes answers or leases with this.

    One lock, always taken first, leaves PostgreSQL no race and no deadlock. SQLite
    takes turns already, for the whole database. The project's counters are read anew.
    """
    locked = Project.objects.select_for_update(no_key=True)
    vars(project).update(locked.values(*_COUNTERS).get(pk=project.pk))


def count_answer(project: Project, *, urgent: bool = False) -> None:
    project.answers_given += 1
    project.save(update_fields=["answers_given"])
    waiting = project.answers_given - project.answers_at_last_round
    if urgent or waiting >= project.batch_size:
        close_batch(project)


def close_batch(project: Project) -> None:
    """Have the model learn from the answers that it has not seen, if there are any."""
    if project.answers_given > project.answers_at_last_round:
        project.answers_at_last_round = project.answers_given
        project.save(update_fields=["answers_at_last_round"])
        request_job(project, "round")
