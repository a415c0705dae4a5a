from annotator.services.sharing import share_every_passage
from annotator.worker.runs import Run


def share_large_project(run: Run) -> None:
    share_every_passage(run.project, run.step("Applying the new settings"))
