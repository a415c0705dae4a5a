from django.db import close_old_connections

from annotator.broker import WORK_TASK, app
from annotator.worker.runs import work_through


@app.task(name=WORK_TASK)
def work(queue: str) -> None:
    """May arrive twice, or for nothing: a job runs only for whoever claims its row."""
    close_old_connections()
    work_through(queue)
