from annotator.models import Project
from annotator.services.projects import erase_project
from annotator.services.undoing import discard_rows
from annotator.worker.runs import Run


def delete_large_project(run: Run) -> None:
    """Its items go a few at a time, so that nobody waits for the database."""
    run.step("Deleting the items")
    for origin in run.project.imports.all():
        discard_rows(origin)
    erase_project(Project.objects.get(pk=run.project.pk))
