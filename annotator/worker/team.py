from annotator.services.team_report import store_report
from annotator.worker.runs import Run


def measure_team(run: Run) -> None:
    store_report(run.project)
